"""Makes one annotation of what the files say of an image. What they leave out comes from the proposal."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from iris_core.arrays import Bools, Bytes
from iris_core.errors import UserError
from iris_core.formats.incoming import Marks
from iris_core.formats.plausibility import shows_pupil
from iris_core.formats.shapes import IGNORED, OCCLUDER_NAMED, UNCLASSED, Shape, boundary_of, lid_curves
from iris_core.model.annotation import Annotation, Layer
from iris_core.model.geometry import Boundary, Ring, size_of
from iris_core.model.labels import Label
from iris_core.model.raster import Raster
from iris_core.model.regions import (
    disc,
    hull_of,
    overlap,
    ring_around,
    whole_ellipse,
    with_exact_mask,
)

_ByMeaning = dict[str, list[Shape]]

_ROUNDING = 0.02  # pixels: boundaries this near are the same, written with fewer digits
_NEAR = 0.1  # in limbus radii: within this, the proposal's occlusion serves for other boundaries too
_SLACK = 1.05  # in radii: out to here, a pixel counts as inside
_INSIDE = 0.85  # of a region lies within the proposal's boundary, if that is a boundary of the same thing
_FILLED = 0.9  # of the proposal's open pupil lies in an iris shape that has no hole
_HOLE_MISSED = 0.15  # of a given pupil. A circle and the ellipse that it stands for differ by less.


def assemble(
    marks: Marks,
    shapes: list[tuple[str, Shape]],
    layers: list[Layer],
    proposal: Annotation,
    propose: Callable[[Ring], Annotation],
    grey: Callable[[], Bytes],
) -> Annotation:
    """`shapes` each come with their meaning. `propose` gives the network's occlusion for other boundaries."""
    found: _ByMeaning = defaultdict(list)
    for meaning, shape in shapes:
        is_limbus = meaning == "iris" and (shape.boundary or shape.is_open)
        found["limbus" if is_limbus else meaning].append(shape)
    found.pop(IGNORED, None)
    if not (found or layers or marks.pupil or marks.limbus or marks.upper_lid or marks.lower_lid):
        raise UserError("it marks no iris, pupil, limbus, lid, lash, glint or other occlusion")
    iris = _union(found["iris"])
    ring = _ring(marks, found, iris, proposal)

    lines = [(line.label, line.corners) for line in found["lid"] if line.is_open and line.corners is not None]
    upper_lid, lower_lid = lid_curves(lines, ring.limbus.y if ring else proposal.size[0] / 2)
    found["lid"] = [shape for shape in found["lid"] if not shape.is_open]
    flags = np.zeros(proposal.size, np.uint8)
    for name, label in OCCLUDER_NAMED.items():
        for shape in found[name]:
            flags |= shape.region * np.uint8(label)
    given = Annotation(
        proposal.size, ring, Raster.of(flags), upper_lid or marks.upper_lid, lower_lid or marks.lower_lid
    )
    is_classed = flags.any() or given.upper_lid or given.lower_lid
    unclassed = _union(found[UNCLASSED])
    brings_mask = is_classed or iris is not None or unclassed is not None

    if is_classed and unclassed is None:
        annotation = given  # the file names its classes, so the network's would not be its own
    else:
        annotation = _proposal_for(ring, proposal, propose, exactly=not brings_mask)
        annotation = replace(annotation, painted=Raster.of(annotation.flags() | given.flags()))
    annotation = annotation.with_layers(layers)
    if iris is not None or unclassed is not None:
        visible = given.ring_mask() if iris is None else _without_pupil(iris, found, ring, grey)
        visible = visible & (given.with_layers(layers).flags() == 0)
        annotation = with_exact_mask(annotation, visible if unclassed is None else visible & ~unclassed)
    is_own_ring = ring != proposal.ring or marks.pupil or marks.limbus
    return replace(
        annotation,
        origin="import",
        model=proposal.model,
        ring_origin="import" if is_own_ring else "model",
        mask_origin="import" if brings_mask else "model",
    )


def with_lashes_and_glints(annotation: Annotation, proposed: Annotation) -> Annotation:
    """The mask is then partly a model's, so it is no truth to score a model by until a person corrects it."""
    added = proposed.flags() & int(Label.LASH | Label.GLINT)
    painted = Raster.of(annotation.painted.expanded(annotation.size) | added)
    return replace(annotation, painted=painted, mask_origin="model")


def _union(shapes: list[Shape]) -> Bools | None:
    return np.logical_or.reduce([shape.region for shape in shapes]) if shapes else None


def _ring(marks: Marks, found: _ByMeaning, iris: Bools | None, proposal: Annotation) -> Ring | None:
    fallback = proposal.ring
    if iris is not None and iris.any() and not (fallback and _fits(iris, fallback.limbus)):
        fallback = ring_around(iris) or fallback
    limbus = _fuller(_outlined(found["limbus"], fallback.limbus if fallback else None), marks.limbus)
    if limbus is None and iris is not None and not all(shape.is_mask for shape in found["iris"]):
        limbus = whole_ellipse(iris)
    limbus = limbus or (fallback.limbus if fallback else None)
    pupil = _fuller(_outlined(found["pupil"], fallback.pupil if fallback else None), marks.pupil)
    is_coarse = iris is not None and not marks.pupil and all(shape.is_mask for shape in found["pupil"])
    if fallback and limbus and (pupil is None or (is_coarse and not Ring(pupil, limbus).is_valid)):
        pupil = fallback.pupil
    if is_coarse and iris is not None and pupil and limbus and not (marks.limbus or Ring(pupil, limbus).is_valid):
        return ring_around(iris)
    if pupil is None or limbus is None:
        if iris is None:
            raise UserError("it lacks a boundary, and the network finds no iris to supply it")
        return None
    ring = Ring(pupil, limbus)
    if not ring.is_valid:
        raise UserError("its pupil does not lie inside its limbus")
    return proposal.ring if proposal.ring and _is_same(ring, proposal.ring) else ring


def _fuller(drawn: Boundary | None, listed: Boundary | None) -> Boundary | None:
    """The drawn one, unless it only stands for the ellipse that a table gives."""
    return listed if drawn is None or (listed and listed.separation(drawn) < _ROUNDING) else drawn


def _is_same(first: Ring, second: Ring) -> bool:
    gaps = (first.pupil.rim() - second.pupil.rim(), first.limbus.rim() - second.limbus.rim())
    return bool(np.abs(gaps).max() < _ROUNDING)


def _outlined(shapes: list[Shape], proposed: Boundary | None) -> Boundary | None:
    """The boundary that the shapes give. Of two eyes' shapes, it takes the one that the proposal lies on."""
    shapes = [shape for shape in shapes if shape.region.any()]
    if not shapes:
        return None
    expected = disc(proposed, size_of(shapes[0].region)) if proposed else shapes[0].region
    shape = max(shapes, key=lambda shape: (overlap(shape.region, expected), shape.region.sum()))
    is_part = shape.corners is None and shape.boundary is None and whole_ellipse(shape.region) is None
    if is_part and proposed and _lies_within(shape.region, proposed) and overlap(shape.region, expected) > 0.5:
        return proposed  # a lid hides the rest, which the network knows better than a fit would
    return boundary_of(shape)


def _lies_within(region: Bools, boundary: Boundary) -> bool:
    inside = region & disc(replace(boundary, r=_SLACK * boundary.r), size_of(region))
    return bool(np.count_nonzero(inside) >= _INSIDE * np.count_nonzero(region))


def _fits(iris: Bools, limbus: Boundary) -> bool:
    """It lies within the limbus, and spans most of it, as even a half-closed iris does."""
    return _lies_within(iris, limbus) and int(iris.any(0).sum()) > 1.2 * limbus.r


def _proposal_for(
    ring: Ring | None, proposal: Annotation, propose: Callable[[Ring], Annotation], *, exactly: bool
) -> Annotation:
    if ring is None or ring == proposal.ring:
        return replace(proposal, ring=ring)
    if not exactly and proposal.ring and ring.limbus.separation(proposal.ring.limbus) < _NEAR * ring.limbus.r:
        return replace(proposal, ring=ring)
    return propose(ring)


def _without_pupil(iris: Bools, found: _ByMeaning, ring: Ring | None, grey: Callable[[], Bytes]) -> Bools:
    """A hole of the shape's own stays pixel for pixel."""
    regions = _union([shape for shape in found["pupil"] if not (shape.boundary or shape.is_open)])
    if regions is not None:
        return iris & ~regions
    if ring is None:
        return iris
    pupil = disc(ring.pupil, size_of(iris))
    covered = np.count_nonzero(pupil & iris) / (np.count_nonzero(pupil & hull_of(iris)) or 1)
    if covered <= (_HOLE_MISSED if found["pupil"] else _FILLED):
        return iris
    # In a dark iris no pupil may show, and then the mask's maker knew as much as we do.
    is_guess = not found["pupil"] and all(shape.is_mask for shape in found["iris"])
    return iris if is_guess and not shows_pupil(grey(), iris & ~pupil, ring) else iris & ~pupil
