"""Pairs the names in other people's files with a collection's images."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from iris_core.dataset.scan import IMAGE_SUFFIXES
from iris_core.errors import UserError
from iris_core.formats.tables import Row

_Key = tuple[str, ...]

# A folder so named says what its files are or where they were kept, and not whose eye they show.
_PLAIN_FOLDER = re.compile(
    r"(.*[^a-z])?(jpeg)?(images?|imgs?|pictures?|photos?|frames?|eyes|masks?|labels?|labelme|annotations?|anno|ann|json"
    r"|(ground.?)?truth|gt|seg|segmentations?(class)?|class(es)?|data(set|base)?s?|raw|originals?|uploads?|default"
    r"|train(ing)?|val(id|idation)?|test(ing)?|iris|pupil|results?|out(put)?s?|export|osiris|occlusion)([^a-z].*)?"
)
_SIDES = {"left": "l", "right": "r", "os": "l", "od": "r"}
_LABEL_STUDIO = re.compile(r"(?:[0-9a-f]{8}-|[0-9a-f]{8}__)(.+)")
_ROBOFLOW = re.compile(r"(.+?)(?:_([A-Za-z0-9]{3,4}))?\.rf\.[0-9A-Za-z]{16,}(\.\w+)?")
_MOST_COMPARED = 20  # of the images that share a name, when asking whether all of them are another subject's


@dataclass
class Pairing:
    images: dict[str, str] = field(default_factory=dict)  # by name
    unmatched: dict[str, str] = field(default_factory=dict)  # why, by name
    ambiguous: dict[str, str] = field(default_factory=dict)  # why, by name


def pair_names(names: Iterable[str], images: Iterable[str], *, names_in: str = "", images_in: str = "") -> Pairing:
    """A name goes to the one image whose path ends most like its own, unless their folders name other subjects.

    Suffixes and case only break ties. `names_in` and `images_in` name the folders in which the two lists lie.
    """
    images = list(images)

    def conflict(name: str, image: str) -> bool:
        return folders_conflict(name, image, names_in, images_in)

    pairing = _paired({name: _literal_key(name) for name in names}, images, _literal_key, conflict)
    left = [*pairing.unmatched, *pairing.ambiguous]
    if not left:
        return pairing
    keys = {name: _loose_key(_original_name(name) or f"{names_in}/{name}") for name in left}
    loose = _paired(keys, images, _loose_key, lambda name, image: conflict(_original_name(name) or name, image))
    taken = set(pairing.images.values())
    for name in left:
        if name in loose.images and loose.images[name] not in taken:
            pairing.images[name] = loose.images[name]
            (pairing.unmatched if name in pairing.unmatched else pairing.ambiguous).pop(name)
        elif name in loose.ambiguous and name in pairing.unmatched and _original_name(name):
            pairing.ambiguous[name] = loose.ambiguous[name]
            del pairing.unmatched[name]
    return pairing


def _paired(
    keys: dict[str, _Key], images: list[str], key_of: Callable[[str], _Key], conflict: Callable[[str, str], bool]
) -> Pairing:
    image_keys = {image: key_of(image) for image in images}
    by_ending: dict[_Key, list[str]] = defaultdict(list)
    for image, key in image_keys.items():
        for ending in _endings(key):
            by_ending[ending].append(image)
    uses = Counter(ending for key in keys.values() for ending in _endings(key))
    pairing = Pairing()
    claims: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for name, key in keys.items():
        ending = next((ending for ending in _endings(key) if ending in by_ending), ())
        found = by_ending.get(ending, [])
        if not found:
            pairing.unmatched[name] = f"no image is named like {name}"
            continue
        if ending != key and all(conflict(name, image) for image in found[:_MOST_COMPARED]):
            pairing.unmatched[name] = f"it is for {name}, and {found[0]} lies in another folder"
            continue
        found = _narrowed(name, found, len(ending)) if len(found) > 1 else found
        if uses[ending] > 1 and ending != key and all(ending != image_keys[image] for image in found):
            pairing.unmatched[name] = f"no image has the folders of {name}, and other files share its name"
        elif len(found) > 1:
            pairing.ambiguous[name] = f"could be {found[0]} or {found[1]}"
        elif conflict(name, found[0]):
            pairing.unmatched[name] = f"it lies in another subject's folder than {found[0]}"
        else:
            claims[found[0]].append((len(ending), name))
    for image, claimants in claims.items():
        longest = max(claimants)[0]
        best = [name for length, name in claimants if length == longest]
        pairing.unmatched |= {name: f"{best[0]} fits {image} better" for length, name in claimants if length < longest}
        if len(best) == 1:
            pairing.images[best[0]] = image
        else:
            pairing.ambiguous |= dict.fromkeys(best, f"{best[0]} and {best[1]} both fit {image}")
    return pairing


def folders_conflict(name: str, image: str, name_in: str = "", image_in: str = "") -> bool:
    """Whether the folders of two paths, or else the folders in which they lie, name other subjects or sides."""
    (*theirs, stem), ours = _loose_key(name), list(_loose_key(image)[:-1])
    while theirs and ours and theirs[-1] == ours[-1]:
        del theirs[-1], ours[-1]
    if not (theirs and ours):
        # The outer folders may be called anything, so they count only against a name of their own pattern.
        return look_alike(theirs[-1] if theirs else _identity(name_in), ours[-1] if ours else _identity(image_in))
    if any(look_alike(their, our) for their in theirs for our in ours if their not in ours and our not in theirs):
        return True
    # A stem such as S1001L01 says whose eye it is wherever the file is kept.
    numbers = [number for folder in _parts(image)[:-1] for number in re.findall(r"\d{3,}", folder)]
    stem_says_whose = bool(numbers) and all(number in stem for number in numbers)
    return not (stem_says_whose or set(ours) <= set(theirs) or set(theirs) <= set(ours))


def look_alike(first: str, second: str) -> bool:
    """Whether two names differ only as those of two subjects, sides or shots do."""
    if {first, second} == {"l", "r"}:
        return True
    return first != second and re.sub(r"\d+", "0", first) == re.sub(r"\d+", "0", second)


def stem_of(name: str) -> str:
    """The last part of a path, less case, image suffixes and what a labelling tool added."""
    return _loose_key(_original_name(name) or name)[-1]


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
        example = next((f" For one, {why}." for why in pairing.unmatched.values()), "")
        raise UserError(f"No row of the table names an image of this collection.{example}")
    return {image: by_name[name] for name, image in pairing.images.items()}


def _parts(name: str) -> list[str]:
    parts = re.split(r"[/\\]", unicodedata.normalize("NFC", name))
    return [part for part in parts if part not in ("", ".", "..")] or [""]


def _literal_key(name: str) -> _Key:
    """The folders, and the file's name without image suffixes."""
    *folders, file = (part.casefold() for part in _parts(name))
    stem, _, suffix = file.rpartition(".")
    while stem and suffix in IMAGE_SUFFIXES:
        file = stem
        stem, _, suffix = file.rpartition(".")
    return (*folders, file)


def _loose_key(name: str) -> _Key:
    """Only the folders that may say whose eye it is, and the stem without the punctuation that tools replace."""
    *folders, stem = _literal_key(name)
    return (*filter(None, map(_identity, folders)), re.sub(r"[\W_]+", "-", stem).strip("-") or stem)


@lru_cache(maxsize=4096)
def _identity(folder: str) -> str:
    """The same for 007 and 7, or Left and L; empty for a plain folder."""
    folder = folder.casefold()
    if _PLAIN_FOLDER.fullmatch(folder) and not re.search(r"\d", folder):
        return ""
    return _SIDES.get(folder) or re.sub(r"(?<!\d)0+(?=\d)", "", folder)


def _original_name(name: str) -> str:
    """The bare name of an image that Label Studio or Roboflow has renamed; else empty."""
    file = _parts(name)[-1]
    roboflow, label_studio = _ROBOFLOW.fullmatch(file), _LABEL_STUDIO.fullmatch(file)
    if roboflow:
        stem, suffix = roboflow[1], roboflow[2] or ""
        return f"{stem}_{suffix}" if suffix and suffix.lower() not in IMAGE_SUFFIXES else f"{stem}.{suffix or 'jpg'}"
    return label_studio[1] if label_studio else ""


def _endings(key: _Key) -> list[_Key]:
    """Longest first."""
    return [key[start:] for start in range(len(key))]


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
