"""The files that can be written for one frame."""

import io
import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import cv2
import numpy as np

from iris_core.arrays import Bytes
from iris_core.dataset.frames import Frame
from iris_core.dataset.pictures import Picture, encode_image, read_picture, read_pixels
from iris_core.display.overlay import figure
from iris_core.formats import labelme, osiris
from iris_core.formats.own_export import OWN_CLASSES, class_folder
from iris_core.formats.provenance import Provenance
from iris_core.methods.analysis import Analysis
from iris_core.model.annotation import Annotation, Layer
from iris_core.model.geometry import Ring, unwrap, unwrap_flags
from iris_core.model.labels import OCCLUDERS, Label

PRODUCTS = {
    "masks": "Iris masks (255 = visible iris)",
    "chosen": "Chosen frames",
    "occlusion": "Occlusion masks (255 = occluded, inside the ring)",
    "classes": "Class labels",
    OWN_CLASSES: "A mask for each of the project's own classes",
    "unwrapped": "Unwrapped images and masks",
    "overlays": "Overlays for figures",
    "templates": "Templates",
    "matrices": "Distance matrix of each sequence",
    "coco": "COCO",
    "labelme": "labelme",
    "osiris": "OSIRIS",
}
DEFAULT_PRODUCTS = ("masks", "chosen")
_CLASS_OF_FLAGS = np.array(
    [next((number for number, label in enumerate(OCCLUDERS, 2) if flags & int(label)), 0) for flags in range(256)],
    np.uint8,
)


@dataclass(frozen=True)
class FrameExport:
    folder: Path
    out: Path
    frame: Frame
    analysis: Analysis
    occluders: Label
    chosen: bool
    provenance: Provenance
    is_wanted: bool  # a rejected or disputed frame gets no files unless they were asked for
    osiris_stem: str

    def files(self, products: tuple[str, ...]) -> dict[str, Callable[[], bytes]]:
        """Each file's path inside the export, and how to make it. Listing them reads nothing."""
        image, annotation = self.frame.image, self.analysis.annotation
        if not (self.analysis.is_readable and self.is_wanted):
            return {}
        files: dict[str, Callable[[], bytes]] = {
            f"masks/{image}.png": lambda: encode_image(annotation.iris_mask(self.occluders)),
            f"occlusion/{image}.png": lambda: encode_image(annotation.occlusion_mask(self.occluders)),
            f"classes/{image}.png": lambda: encode_image(class_labels(annotation)),
            f"overlays/{image}.png": lambda: encode_image(figure(self._picture.pixels, annotation)[..., ::-1]),
            f"labelme/{image}.json": self._labelme,
        }
        for layer in annotation.layers:
            files[f"{class_folder(layer.name)}/{image}.png"] = partial(_layer_png, layer, annotation)
        if self.chosen:
            files[f"chosen/{image}{self._page_suffix}"] = self._copy
        ring, template = annotation.ring, self.analysis.template
        if ring and template:
            stem = self.osiris_stem
            files |= {
                f"unwrapped/images/{image}.png": lambda: encode_image(unwrap(self._picture.grey, ring)),
                f"unwrapped/masks/{image}.png": lambda: encode_image(self._strip_mask(ring)),
                f"templates/{image}.npz": lambda: npz_bytes(**template.arrays()),
                f"osiris/images/{stem}.bmp": lambda: encode_image(self._picture.grey, ".bmp"),
                f"osiris/{stem}_para.txt": lambda: osiris.parameters_text(ring).encode(),
                f"osiris/{stem}_mask.bmp": lambda: encode_image(annotation.iris_mask(self.occluders), ".bmp"),
                f"osiris/{stem}_imno.bmp": lambda: encode_image(unwrap(self._picture.grey, ring), ".bmp"),
                f"osiris/{stem}_mano.bmp": lambda: encode_image(self._strip_mask(ring), ".bmp"),
            }
        return {name: make for name, make in files.items() if name.partition("/")[0] in products}

    @cached_property
    def _picture(self) -> Picture:
        return read_picture(self.folder, self.frame)

    @property
    def _page_suffix(self) -> str:
        if self.frame.page is None:
            return ""
        return ".tiff" if self.frame.kind == "tiff" else ".png"

    def _strip_mask(self, ring: Ring) -> Bytes:
        return np.asarray(unwrap_flags(self.analysis.annotation.flags() & int(self.occluders), ring, outside=1) == 0)

    def _copy(self) -> bytes:
        """The source file itself; for one page of a file, its pixels without loss."""
        if self.frame.page is None:
            return (self.folder / self.frame.file).read_bytes()
        return encode_image(read_pixels(self.folder, self.frame), self._page_suffix)

    def _labelme(self) -> bytes:
        source = path = str(self.folder / self.frame.file)
        with suppress(ValueError):  # on Windows, no relative path leads to another drive
            path = os.path.relpath(source, (self.out / "labelme" / self.frame.image).parent)
        content = labelme.document(Path(path).as_posix(), self.analysis.annotation, self.occluders, self.provenance)
        if self.frame.page is not None or not labelme.opens(self.folder / self.frame.file):
            content["imageData"] = labelme.embedded(np.atleast_3d(self._picture.pixels)[..., ::-1].copy())
        return json.dumps(content).encode()


def _layer_png(layer: Layer, annotation: Annotation) -> bytes:
    return encode_image(layer.raster.expanded(annotation.size) > 0)


def class_labels(annotation: Annotation) -> Bytes:
    """0 outside the iris, 1 visible iris, then 2 lid, 3 lash, 4 glint, 5 other. The lowest class that applies wins."""
    classes = cv2.LUT(annotation.flags() * annotation.ring_mask(), _CLASS_OF_FLAGS)
    return cv2.bitwise_or(classes, annotation.iris_mask().view(np.uint8))


def npz_bytes(**arrays: Bytes) -> bytes:
    buffer = io.BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()
