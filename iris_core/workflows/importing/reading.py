"""Reads and judges what a plan pairs with one frame."""

from dataclasses import dataclass, field, replace

import numpy as np

from iris_core.arrays import Bools, Bytes
from iris_core.dataset.frames import Frame
from iris_core.display.overlay import figure, thumbnail
from iris_core.errors import UserError
from iris_core.formats import masks
from iris_core.formats.assembly import assemble, with_lashes_and_glints
from iris_core.formats.incoming import Marks
from iris_core.formats.pairing import stem_of
from iris_core.formats.plausibility import lies_on_iris
from iris_core.formats.provenance import Provenance
from iris_core.formats.shapes import IGNORED, Shape, meaning_of, plain_name
from iris_core.methods.segmentation.proposal import propose_occlusion
from iris_core.model.annotation import Annotation, Layer
from iris_core.model.geometry import Ring
from iris_core.model.raster import Raster
from iris_core.project.collection import Collection
from iris_core.workflows.importing.plan import ImportPlan, project_classes

OFF_THE_IRIS = "it does not lie on the iris"

_PREVIEW_SIDE = 280  # pixels
_UNKNOWN_SHARE = 0.005  # of the iris may lie under a label that means nothing here


@dataclass(frozen=True)
class ReadingOptions:
    polarity: str | None = None  # a key of `masks.POLARITIES`; None to go by the pixels
    mapping: masks.Meanings = field(default_factory=dict)  # of values and labels, from `masks.checked_mapping`
    add_lashes: bool = False  # the network's lashes and glints, for masks that have only lids

    def require_clear(self, plan: ImportPlan) -> None:
        if self.polarity not in (None, *masks.POLARITIES):
            raise UserError(f"Unknown polarity {self.polarity!r}. Choose from: {', '.join(masks.POLARITIES)}.")
        if plan.is_unclear and not (self.polarity or self.mapping.keys() & set(plan.values)):
            raise UserError(
                f"The masks do not show what white means: none of their values ({', '.join(plan.values)}) lies on "
                f"the iris. Give --polarity ({', '.join(masks.POLARITIES)}), or --map such as {plan.values[-1]}=iris."
            )


@dataclass(frozen=True)
class ReadFrame:
    annotation: Annotation | None  # None where an export of ours gives only a frame's review or note
    doubt: str = ""  # why it must not be accepted unasked
    provenance: Provenance | None = None
    has_mask: bool = False  # the files give one, and not only boundaries
    tags: tuple[str, ...] = ()


def read_frame(collection: Collection, plan: ImportPlan, image: str, options: ReadingOptions) -> ReadFrame:
    """What the files leave out, boundaries or occlusion, comes from the network. Raises `UserError` if unusable."""
    frame = collection.frames[image]
    analysis = collection.proposal(frame)
    if not analysis.is_readable:
        raise UserError(f"{image} is {analysis.failure}")
    marks = Marks()
    for entry in plan.paired[image]:
        entry.read(analysis.annotation.size, marks)
    reader = _Reader(collection, frame, analysis.annotation, marks, options)
    read = reader.our_own(plan) if marks.provenance else reader.anyones(plan)
    for entry in plan.paired[image]:
        if entry.own_name and stem_of(entry.own_name) != stem_of(entry.name):
            read = replace(read, doubt=read.doubt or f"it is not named for the image that it marks, {image}")
    annotation = read.annotation
    if options.add_lashes and annotation and annotation.ring and annotation.mask_origin == "import":
        read = replace(read, annotation=with_lashes_and_glints(annotation, reader.propose(annotation.ring)))
    return replace(read, tags=(*marks.tags, *(marks.provenance.tags if marks.provenance else ())))


def import_preview(collection: Collection, plan: ImportPlan, image: str, options: ReadingOptions) -> tuple[Bytes, str]:
    """An RGB thumbnail of the frame as it would be imported, and any doubt about it."""
    frame, read = collection.frames[image], read_frame(collection, plan, image, options)
    annotation = read.annotation or collection.proposal(frame).annotation
    return thumbnail(figure(collection.picture(frame).pixels, annotation), annotation, _PREVIEW_SIDE), read.doubt


@dataclass(frozen=True)
class _Reader:
    collection: Collection
    frame: Frame
    proposal: Annotation
    marks: Marks
    options: ReadingOptions

    def propose(self, ring: Ring) -> Annotation:
        if ring == self.proposal.ring:
            return self.proposal
        return propose_occlusion(self.collection.picture(self.frame).pixels, ring, self.collection.method)

    def our_own(self, plan: ImportPlan) -> ReadFrame:
        """Marks that were exported for this very picture need no judging."""
        marks, provenance = self.marks, self.marks.provenance
        assert provenance
        if marks.whole:
            read = ReadFrame(marks.whole, has_mask=True)
            if marks.whole.ring and not marks.whole.ring.is_valid:
                raise UserError("its pupil does not lie inside its limbus")
        elif marks.limbus or marks.shapes or marks.value_maps:
            read = self.anyones(plan, is_judged=not provenance.picture)
        else:
            read = ReadFrame(None)
        if read.annotation and not marks.whole:
            annotation = replace(
                read.annotation,
                origin=provenance.origin,
                ring_origin=provenance.ring_origin,
                mask_origin=provenance.mask_origin if read.has_mask else "model",
                model=provenance.model if read.has_mask else read.annotation.model,
            )
            read = replace(read, annotation=annotation)
        if provenance.picture and provenance.picture != self.collection.picture_id(self.frame):
            read = replace(read, doubt="it was made for a file of this name with other content")
        return replace(read, provenance=provenance)

    def anyones(self, plan: ImportPlan, *, is_judged: bool = True) -> ReadFrame:
        """A mask file is read as its folder is or as was asked; if that misses the iris, as its own pixels suggest."""
        files = self.marks.value_maps
        own = [None if found.meanings else masks.infer(found, self.proposal) for found in files]
        asked = [masks.as_asked(found, self.options.polarity, self.options.mapping) for found in files]
        usual = [
            masks.settled(found, wanted, plan.meanings, suggested)
            for found, wanted, suggested in zip(files, asked, own, strict=True)
        ]
        otherwise = [suggested or meanings for suggested, meanings in zip(own, usual, strict=True)]
        if otherwise == usual or any(asked):
            return self._with_meanings(usual, is_judged=is_judged)
        try:
            read = self._with_meanings(usual)
        except UserError:
            read = ReadFrame(None, OFF_THE_IRIS)
        if read.doubt != OFF_THE_IRIS:
            return read
        other = self._with_meanings(otherwise)
        is_class_map = any(len(found.values) > 2 for found in files)
        if read.annotation and (other.doubt == OFF_THE_IRIS or (other.doubt and is_class_map)):
            return read
        return replace(other, doubt=f"unlike in the other masks, {masks.describe(otherwise[0])}")

    def _grey(self) -> Bytes:
        return self.collection.picture(self.frame).grey

    def _labelled_shapes(self) -> tuple[list[tuple[str | None, Shape]], list[Layer]]:
        """Each shape with its meaning, if it has one, and apart from them the project's own classes."""
        own_classes = self.marks.own_classes | project_classes(self.collection)
        names = {plain_name(name): name for name in own_classes if plain_name(name) not in self.options.mapping}
        regions: dict[str, Bools] = {}
        labelled = []
        for shape in self.marks.shapes:
            name = names.get(plain_name(shape.label))
            if name:
                regions[name] = regions.get(name, False) | shape.region
            else:
                labelled.append((meaning_of(shape.label, self.options.mapping), shape))
        layers = [Layer(name, Raster.of(region.view(np.uint8)), own_classes[name]) for name, region in regions.items()]
        return labelled, layers

    def _with_meanings(self, meanings: list[masks.Meanings], *, is_judged: bool = True) -> ReadFrame:
        labelled, layers = self._labelled_shapes()
        unknown = [shape for meaning, shape in labelled if meaning is None]
        shapes = [(meaning, shape) for meaning, shape in labelled if meaning and meaning != IGNORED]
        for found, own in zip(self.marks.value_maps, meanings, strict=True):
            regions = masks.regions(found, own)
            if not regions:
                is_blank = len(found.values) == 1
                raise UserError("it is empty: all one value" if is_blank else "none of its values lies on the iris")
            shapes += [(meaning, Shape(meaning, region, is_mask=True)) for meaning, region in regions.items()]
        if unknown and not (shapes or layers or self.marks.limbus):
            raise UserError(f"it has only unknown labels: {_labels(unknown)}")
        annotation = assemble(self.marks, shapes, layers, self.proposal, self.propose, self._grey)
        has_limbus = self.marks.limbus or any(meaning in ("limbus", "iris") for meaning, _ in shapes)
        doubt = self._doubt(annotation, unknown, has_limbus=bool(has_limbus)) if is_judged else ""
        return ReadFrame(annotation, doubt, has_mask=annotation.mask_origin == "import")

    def _doubt(self, annotation: Annotation, unknown: list[Shape], *, has_limbus: bool) -> str:
        has_mask = annotation.mask_origin == "import"
        iris = annotation.iris_mask()
        if has_mask and not iris.any():
            return "it leaves no iris"
        judged = iris if has_mask else annotation.ring_mask()
        is_class = any(len(found.values) > 2 for found in self.marks.value_maps) or len(self.marks.shapes) > 1
        if not lies_on_iris(judged, self.proposal, self._grey, is_class=is_class):
            return OFF_THE_IRIS
        if not (has_mask or has_limbus):
            return "it marks only the pupil" if annotation.ring_origin == "import" else "it has no iris or occlusion"
        covering = [shape for shape in unknown if np.count_nonzero(shape.region & iris) > _UNKNOWN_SHARE * iris.sum()]
        return f"an unknown label lies on the iris: {_labels(covering)}" if covering else ""


def _labels(shapes: list[Shape]) -> str:
    return ", ".join(sorted({shape.label for shape in shapes}))
