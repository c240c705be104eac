"""Pairs the names in other people's files with a collection's images."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from iris_core.dataset.scan import IMAGE_SUFFIXES
from iris_core.errors import UserError
from iris_core.formats.tables import Row

_Key = tuple[str, ...]


@dataclass
class Pairing:
    images: dict[str, str] = field(default_factory=dict)  # by name
    unmatched: list[str] = field(default_factory=list)
    ambiguous: dict[str, str] = field(default_factory=dict)  # why, by name


def pair_names(names: Iterable[str], images: Iterable[str]) -> Pairing:
    """A name goes to the one image whose path ends most like its own. Suffixes and case matter only to break ties."""
    by_ending: dict[_Key, list[str]] = defaultdict(list)
    for image in images:
        for key in _endings(image):
            by_ending[key].append(image)
    endings = {name: _endings(name) for name in names}
    uses = Counter(key for keys in endings.values() for key in keys)
    pairing = Pairing()
    claims: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for name, keys in endings.items():
        key = next((key for key in keys if key in by_ending), ())
        found = by_ending[key] if key else []
        if key and len(found) > 1:
            found = _narrowed(name, found, len(key))
        if not key or (uses[key] > 1 and key != keys[0] and all(key != _endings(image)[0] for image in found)):
            pairing.unmatched.append(name)  # the folders differ, and the rest of the path is not its own
        elif len(found) > 1:
            pairing.ambiguous[name] = f"could be {found[0]} or {found[1]}"
        else:
            claims[found[0]].append((-len(key), name))
    for image, claimants in claims.items():
        best = [name for length, name in claimants if length == min(claimants)[0]]
        pairing.unmatched += [name for _, name in claimants if name not in best]
        if len(best) == 1:
            pairing.images[best[0]] = image
        else:
            pairing.ambiguous |= dict.fromkeys(best, f"{best[0]} and {best[1]} both fit {image}")
    return pairing


def rows_by_image(rows: list[Row], images: Iterable[str]) -> dict[str, Row]:
    """A table's rows for this collection. Rows about other images are passed over."""
    by_name: dict[str, Row] = {}
    for row in rows:
        if row.cells["image"] and (first := by_name.setdefault(row.cells["image"], row)).cells != row.cells:
            raise UserError(f"{row.where} lists {row.cells['image']} again, and differs from {first.where}.")
    pairing = pair_names(by_name, images)
    for name, why in pairing.ambiguous.items():
        raise UserError(f"{by_name[name].where}: {name} is ambiguous: {why}. Give its path within the folder.")
    if not pairing.images:
        raise UserError("No row of the table names an image of this collection.")
    return {image: by_name[name] for name, image in pairing.images.items()}


def _parts(name: str) -> list[str]:
    parts = re.split(r"[/\\]", unicodedata.normalize("NFC", name))
    return [part for part in parts if part not in ("", ".", "..")] or [""]


def _endings(name: str) -> list[_Key]:
    """The path without image suffixes, then ever shorter ends of it."""
    *folders, stem = (part.casefold() for part in _parts(name))
    while (split := stem.rpartition("."))[0] and split[2] in IMAGE_SUFFIXES:
        stem = split[0]
    return [(*folders[start:], stem) for start in range(len(folders) + 1)]


def _narrowed(name: str, images: list[str], depth: int) -> list[str]:
    """Tell a.bmp from a.png and A.png, and a.png from x/a.png."""
    parts = _parts(name)
    file, bare = parts[-1], parts[-1].rpartition(".")[0]
    for fits in (
        lambda own: len(own) == depth,
        lambda own: own[-1].casefold() == bare.casefold(),
        lambda own: own[-1].casefold() == file.casefold(),
        lambda own: own[-1] in (file, bare),
    ):
        images = [image for image in images if fits(_parts(image))] or images
    return images
