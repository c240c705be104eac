"""Distances and quality scores from a researcher's own matcher."""

import zipfile
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from iris_core.arrays import Floats
from iris_core.errors import UserError
from iris_core.formats.pair_scores import read_pair_scores
from iris_core.formats.pairing import pair_names, rows_by_image
from iris_core.formats.tables import IMAGE_COLUMN, read_table
from iris_core.wording import counted

_MAX_NPZ_BYTES = 4 << 30


@dataclass(frozen=True)
class ExternalScores:
    rows: dict[str, int] | None = None  # each image's place in `distances`
    distances: Floats | None = None
    quality: dict[str, float] | None = None
    stamp: str = ""  # changes when either file does

    @staticmethod
    def read(distances_file: str, quality_file: str, images: Collection[str]) -> "ExternalScores":
        """An empty name means that our own values serve."""
        rows, distances = _read_distances(Path(distances_file), images) if distances_file else (None, None)
        quality = _read_quality(Path(quality_file), images) if quality_file else None
        return ExternalScores(rows, distances, quality)

    def quality_of(self, image: str, ours: float) -> float:
        return ours if self.quality is None else self.quality.get(image, 0.0)

    def distances_among(self, images: Sequence[str]) -> Floats | None:
        """(n, n), with NaN for a comparison that failed, and `UNLISTED` for one that was not made."""
        if self.rows is None or self.distances is None:
            return None
        places = [self.rows[image] for image in images]
        return self.distances[np.ix_(places, places)]


def for_ranking(distances: Floats) -> Floats:
    """A failed comparison becomes the worst, and one that was not made an average one."""
    known = distances[np.isfinite(distances) & ~np.eye(len(distances), dtype=bool)]
    usual = float(known.mean()) if len(known) else 0.0
    return np.nan_to_num(distances, nan=float(known.max(initial=1)), posinf=usual)


def _read_distances(path: Path, images: Collection[str]) -> tuple[dict[str, int], Floats]:
    if path.suffix.lower() == ".npz":
        return _read_matrix(path, images)
    return {image: place for place, image in enumerate(images)}, read_pair_scores(path, list(images))


def _read_matrix(path: Path, images: Collection[str]) -> tuple[dict[str, int], Floats]:
    try:
        with zipfile.ZipFile(path) as members, np.load(path) as archive:
            if sum(member.file_size for member in members.infolist()) > _MAX_NPZ_BYTES:
                raise UserError(f"{path.name} unpacks to more than the limit of {_MAX_NPZ_BYTES >> 30} GB.")
            names, distances = archive["images"].astype(str).ravel().tolist(), archive["distances"].astype(np.float32)
    except (OSError, KeyError, ValueError, zipfile.BadZipFile) as error:
        raise UserError(f"{path} must be an .npz file with `images` (text) and `distances`: {error}") from error
    if distances.shape != (len(names), len(names)):
        raise UserError(
            f"{path.name} names {counted(len(names), 'image')}, but its matrix has shape {distances.shape}."
        )
    places = {name: place for place, name in enumerate(names)}
    rows = {image: places[name] for name, image in pair_names(names, images).images.items()}
    _require_all(path, rows, images)
    distances[~np.isfinite(distances)] = np.nan
    if np.nanmean(np.nan_to_num(distances.diagonal())) > np.nanmean(distances):
        raise UserError(
            f"{path.name} holds similarities: its diagonal is largest. Give distances, where lower is closer."
        )
    if (distances < 0).any():
        raise UserError(f"{path.name} holds negative distances. Mark failed comparisons with NaN.")
    np.fill_diagonal(distances, 0)
    return rows, (distances + distances.T) / 2


def _read_quality(path: Path, images: Collection[str]) -> dict[str, float]:
    """Scores, where higher is better. Any that do not span 0 to 100 already are stretched to."""
    table = read_table(path, {"image": IMAGE_COLUMN, "quality": ("quality", "quality_score", "score")})
    rows = rows_by_image(table, images)
    _require_all(path, rows, images)
    scores = {image: score for image, row in rows.items() if (score := row.number("quality")) is not None}
    if not scores:
        raise UserError(f"The quality column of {path.name} holds no numbers.")
    low, high = min(scores.values()), max(scores.values())
    if low >= 0 and 10 < high <= 100:
        return scores
    return {image: 100 * (score - low) / ((high - low) or 1) for image, score in scores.items()}


def _require_all(path: Path, found: Collection[str], images: Collection[str]) -> None:
    if missing := [image for image in images if image not in found]:
        raise UserError(f"{path.name} leaves out {len(missing):,} of the images, such as {missing[0]}.")
