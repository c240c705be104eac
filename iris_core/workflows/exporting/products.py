"""The files that can be written for one frame."""

import io
import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from iris_core.arrays import Bytes
from iris_core.dataset.frames import Frame
from iris_core.dataset.pictures import encode_image, read_picture, read_pixels
from iris_core.display.overlay import figure
from iris_core.formats import labelme
from iris_core.formats.circles import osiris_text
from iris_core.methods.analysis import Analysis
from iris_core.model.annotation import Annotation
from iris_core.model.geometry import Ring, unwrap, unwrap_flags
from iris_core.model.labels import OCCLUDERS, Label

PRODUCTS = {
    "masks": "Iris masks (255 = visible iris)",
    "chosen": "Chosen frames",
    "occlusion": "Occlusion masks (255 = occluded, inside the ring)",
    "classes": "Class labels",
    "unwrapped": "Unwrapped images and masks",
    "overlays": "Overlays for figures",
    "templates": "Templates",
    "matrices": "Distance matrix of each sequence",
    "coco": "COCO",
    "labelme": "labelme",
    "osiris": "OSIRIS",
}
DEFAULT_PRODUCTS = ("masks", "chosen")


@dataclass(frozen=True)
class FrameExport:
    folder: Path
    out: Path
    frame: Frame
    analysis: Analysis
    occluders: Label
    chosen: bool
    short_name: str  # the image's name without its suffix, where that is unique

    def files(self, products: tuple[str, ...]) -> dict[str, Callable[[], bytes]]:
        """Each file's path inside the export, and how to make it. Listing them reads nothing."""
        image, annotation = self.frame.image, self.analysis.annotation
        if not self.analysis.is_readable:
            return {}
        files: dict[str, Callable[[], bytes]] = {
            f"masks/{image}.png": lambda: encode_image(annotation.iris_mask(self.occluders)),
            f"occlusion/{image}.png": lambda: encode_image(annotation.occlusion_mask(self.occluders)),
            f"classes/{image}.png": lambda: encode_image(class_labels(annotation)),
            f"overlays/{image}.png": lambda: encode_image(figure(self._grey, annotation)[..., ::-1]),
            f"labelme/{image}.json": self._labelme,
        }
        if self.chosen:
            is_page = self.frame.page is not None
            files[f"chosen/{image}{'.png' * is_page if self.frame.kind != 'tiff' else '.tiff' * is_page}"] = self._copy
        if (ring := annotation.ring) and (template := self.analysis.template):
            osiris = f"osiris/{self.short_name}"
            files |= {
                f"unwrapped/images/{image}.png": lambda: encode_image(unwrap(self._grey, ring)),
                f"unwrapped/masks/{image}.png": lambda: encode_image(self._strip_mask(ring)),
                f"templates/{image}.npz": lambda: npz_bytes(
                    **dict(zip(("code", "mask"), template.unpacked(), strict=True))
                ),
                f"{osiris}_para.txt": lambda: osiris_text(ring).encode(),
                f"{osiris}_mask.bmp": lambda: encode_image(annotation.iris_mask(self.occluders), ".bmp"),
                f"{osiris}_imno.bmp": lambda: encode_image(unwrap(self._grey, ring), ".bmp"),
                f"{osiris}_mano.bmp": lambda: encode_image(self._strip_mask(ring), ".bmp"),
            }
        return {name: make for name, make in files.items() if name.partition("/")[0] in products}

    @cached_property
    def _grey(self) -> Bytes:
        return read_picture(self.folder, self.frame).grey

    def _strip_mask(self, ring: Ring) -> Bytes:
        return np.asarray(unwrap_flags(self.analysis.annotation.flags() & int(self.occluders), ring, outside=1) == 0)

    def _copy(self) -> bytes:
        """The source file itself; for one page of a file, its pixels without loss."""
        if self.frame.page is None:
            return (self.folder / self.frame.file).read_bytes()
        return encode_image(read_pixels(self.folder, self.frame), ".tiff" if self.frame.kind == "tiff" else ".png")

    def _labelme(self) -> bytes:
        source = path = str(self.folder / self.frame.file)
        with suppress(ValueError):  # on Windows, no relative path leads to another drive
            path = os.path.relpath(source, (self.out / "labelme" / self.frame.image).parent)
        content = labelme.document(Path(path).as_posix(), self.analysis.annotation, self.occluders)
        if self.frame.page is not None or self.frame.kind in ("video", "record"):  # labelme cannot open these itself
            content["imageData"] = labelme.embedded(self._grey)
        return json.dumps(content).encode()


def class_labels(annotation: Annotation) -> Bytes:
    """0 outside the iris, 1 visible iris, then 2 lid, 3 lash, 4 glint, 5 other. The lowest class that applies wins."""
    flags = annotation.flags() * annotation.ring_mask()
    regions = [annotation.iris_mask(), *(flags & int(label) > 0 for label in OCCLUDERS)]
    return np.select(regions, np.arange(1, len(regions) + 1, dtype=np.uint8), np.uint8(0))


def npz_bytes(**arrays: Bytes) -> bytes:
    buffer = io.BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()
