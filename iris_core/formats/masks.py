"""Works out what the values of a mask file mean, from where they lie on the proposal."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import permutations

import numpy as np

from iris_core.arrays import Bools, Floats
from iris_core.errors import UserError
from iris_core.formats.plausibility import AGREES
from iris_core.formats.shapes import IGNORED, MEANINGS, OCCLUDER_NAMED, UNCLASSED, plain_name
from iris_core.formats.value_maps import OPAQUE, TRANSPARENT, ValueMap
from iris_core.model.annotation import Annotation
from iris_core.model.regions import (
    disc,
    hull_of,
    overlap,
)

Meanings = dict[str, str]  # one of `shapes.MEANINGS` for each value or label

POLARITIES = {
    "iris": "White is visible iris",
    "inverted": "Black is visible iris",
    "occlusion": "White is occlusion within the ring",
}
OUR_CLASSES: Meanings = {str(value): name for value, name in enumerate((IGNORED, "iris", *OCCLUDER_NAMED))}

_BLACK_AND_WHITE = {"iris": (IGNORED, "iris"), "inverted": ("iris", IGNORED), "occlusion": (IGNORED, UNCLASSED)}
_RESEMBLES = 0.45  # the IoU with a part of the proposal from which a value may be that part
_MOSTLY = 0.7  # of a value's pixels, or of the files that have it


def parse_mapping(text: str) -> Meanings:
    """From text such as `2=iris,3=pupil,#00ff00=lash,hair=other`."""
    pairs = [item.rpartition("=") for item in text.split(",") if item.strip()]
    return checked_mapping({name: meaning for name, _, meaning in pairs})


def checked_mapping(mapping: Mapping[str, str] | Mapping[int, str]) -> Meanings:
    """With plain names as keys. Raises `UserError` for an unknown meaning."""
    plain = {_key(str(name)): plain_name(meaning) for name, meaning in mapping.items()}
    for name, meaning in plain.items():
        if not name or meaning not in MEANINGS:
            raise UserError(f"Cannot map {name}={meaning}. Write VALUE=CLASS, with one of: {', '.join(MEANINGS)}.")
    return plain


def _key(name: str) -> str:
    return name.strip() if name.strip().removeprefix("-").isdecimal() else plain_name(name)


def describe(meanings: Meanings) -> str:
    return ", ".join(f"{value} = {meaning}" for value, meaning in meanings.items() if meaning != IGNORED) or "nothing"


def darkest_first(value: str) -> tuple[float, str]:
    if value in (TRANSPARENT, OPAQUE):
        return (-np.inf if value == TRANSPARENT else np.inf), value
    return (sum(bytes.fromhex(value[1:])) / 3 if value.startswith("#") else float(value)), value


def polarity_of(meanings: Meanings) -> str | None:
    """The key of `POLARITIES` that says the same of two values, if any does."""
    in_order = tuple(meanings[value] for value in sorted(meanings, key=darkest_first))
    return next((polarity for polarity, own in _BLACK_AND_WHITE.items() if own == in_order), None)


def as_asked(found: ValueMap, polarity: str | None, mapping: Meanings) -> Meanings:
    """What a person has said of this file's values. A polarity says nothing of a file with more than two."""
    asked = {value: mapping[value] for value in found.values if value in mapping}
    if polarity is None or len(found.values) > 2:
        return asked
    values = found.values
    if len(values) == 1:
        values = ("0", "255") if values == ("0",) else ("0", values[0])
    return dict(zip(values, _BLACK_AND_WHITE[polarity], strict=True)) | asked


def settled(found: ValueMap, asked: Meanings, of_folder: Meanings, own: Meanings | None) -> Meanings:
    """A file's meanings: as its format says, else as was asked, else as in the files around it, else its own."""
    if found.meanings and found.meanings.keys() >= set(found.values):
        return found.meanings
    shared = {value: of_folder[value] for value in found.values if value in of_folder}
    return overridden(overridden(dict.fromkeys(found.values, IGNORED) | (own or {}), shared), asked)


def overridden(meanings: Meanings, stronger: Meanings) -> Meanings:
    """Where `stronger` says which value is the iris or the pupil, no other is."""
    taken = {"iris", "pupil"} & set(stronger.values())
    return {value: IGNORED if meaning in taken else meaning for value, meaning in meanings.items()} | stronger


def regions(found: ValueMap, meanings: Meanings) -> dict[str, Bools]:
    """A (height, width) region for each meaning but `IGNORED`. It is empty where the file lacks that value."""
    named = np.array([meanings.get(value, IGNORED) for value in found.values])
    return {meaning: found.region(named == meaning) for meaning in sorted(set(meanings.values()) - {IGNORED})}


def infer(found: ValueMap, proposal: Annotation) -> Meanings | None:
    """What one file's values mean; None if neither the proposal nor their own layout shows it."""
    if len(found.values) < 2:
        return None
    by_proposal = _by_resemblance(found, proposal)
    iris = regions(found, by_proposal or {}).get("iris")
    if iris is not None and overlap(iris, proposal.iris_mask()) >= AGREES:
        return by_proposal
    return _by_nesting(found) or by_proposal


def _by_nesting(found: ValueMap) -> Meanings | None:
    """Where the network has failed: a solid pupil, within an iris, within the eye's opening."""
    area = found.areas()
    edge = np.concatenate([found.places[0], found.places[-1], found.places[:, 0], found.places[:, -1]])
    background = np.bincount(edge).argmax()
    inner = [place for place in np.argsort(-area).tolist() if place != background][:3]
    if len(inner) < 3:
        return None
    for pupil, iris, sclera in permutations(inner):
        hulls = [hull_of(np.isin(found.places, parts)) for parts in ([pupil], [iris], [iris, sclera])]
        sizes = [np.count_nonzero(hull) for hull in hulls]
        is_solid = area[pupil] > _MOSTLY * sizes[0] and area[pupil] > 0.02 * sizes[1]
        is_enclosed = np.count_nonzero(hulls[0] & hulls[1]) > _MOSTLY * sizes[0]
        is_flanked = (
            sizes[2] > 1.2 * sizes[1] and np.count_nonzero(hulls[1] & (found.places == sclera)) < 0.1 * sizes[1]
        )
        if is_solid and is_enclosed and is_flanked:
            return dict.fromkeys(found.values, IGNORED) | {found.values[iris]: "iris", found.values[pupil]: "pupil"}
    return None


def _by_resemblance(found: ValueMap, proposal: Annotation) -> Meanings | None:
    if proposal.ring is None:
        return None

    counts, area = found.areas, found.areas()

    def resemblance(*regions: Bools) -> Floats:
        shared = [counts(region) for region in regions]
        return np.asarray(np.max([part / np.maximum(area + part.sum() - part, 1) for part in shared], axis=0))

    iris, ring, pupil = proposal.iris_mask(), proposal.ring_mask(), disc(proposal.ring.pupil, proposal.size)
    open_pupil = pupil & hull_of(iris)
    as_iris, as_pupil = resemblance(iris, iris | open_pupil, ring, ring | pupil), resemblance(pupil, open_pupil)
    as_iris[as_pupil > as_iris] = 0
    in_ring, on_iris = counts(ring) / np.maximum(area, 1), counts(iris) / np.maximum(area, 1)
    is_occluder = (in_ring > _MOSTLY) & (on_iris < 0.5)
    # Under a drooping lid, the occlusion alone resembles the whole ring.
    as_iris[is_occluder & (counts(iris) < 0.5 * np.count_nonzero(iris))] = 0

    meanings = dict.fromkeys(found.values, IGNORED)
    if as_iris.max() >= _RESEMBLES:
        meanings[found.values[as_iris.argmax()]] = "iris"
        as_pupil[as_iris.argmax()] = 0
    if as_pupil.max() >= _RESEMBLES:
        meanings[found.values[as_pupil.argmax()]] = "pupil"
    others = [place for place, value in enumerate(found.values) if meanings[value] == IGNORED]
    if "iris" in meanings.values():
        occluders = [found.values[place] for place in others if in_ring[place] > _MOSTLY]
        is_ours = meanings.get("1") == "iris" and set(found.values) == {"0", "1", *occluders} <= OUR_CLASSES.keys()
        meanings |= {value: OUR_CLASSES[value] if is_ours else UNCLASSED for value in occluders}
    elif len(others) == len(found.values) == 2:
        covers_occlusion = counts(ring & ~iris) > 0.3 * np.count_nonzero(ring & ~iris)
        meanings |= {found.values[place]: UNCLASSED for place in others if (is_occluder & covers_occlusion)[place]}
    return meanings if set(meanings.values()) != {IGNORED} else None


def agreed(readings: Iterable[Meanings]) -> Meanings:
    """The meaning of each value on which most of the files that have it agree."""
    readings = list(readings)
    with_iris = [meanings for meanings in readings if "iris" in meanings.values()]
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    # A class map in which no value seems the iris says more about its proposal than about its values.
    for meanings in (own for own in readings if len(own) == 2 or own in with_iris or not with_iris):
        for value, meaning in meanings.items():
            votes[value][meaning] += 1
    common = {}
    for value, own in sorted(votes.items(), key=lambda item: darkest_first(item[0])):
        ((meaning, count),) = own.most_common(1)
        # A coarse pupil or a thin lash often resembles nothing, which is no vote against it.
        if own.keys() - {IGNORED} == {"pupil"} and own["pupil"] >= 0.25 * own.total():
            common[value] = "pupil"
        elif count >= _MOSTLY * own.total() or "iris" not in own:
            common[value] = meaning
    return common
