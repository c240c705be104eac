"""What names and folders say about which frames show the same eye. It is a claim, which the irises can check."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from iris_core.dataset.frames import Frame, Sequence
from iris_core.errors import UserError
from iris_core.turns import in_turns

MAX_SEQUENCE = 2000  # a distance matrix grows with the square of this
BY_IRIS = " (by iris)"  # after its first image, this names a group that the matcher made

# What a claim rests on, besides the names of the public sets.
FOLDERS = "folders"  # a folder is one eye
PAGES = "pages"  # a video or a TIFF is one eye
NOTHING = "nothing"  # the folder has too many files for one eye, so each stands alone
UNWRAPS = "unwraps"  # IITD's Normalized_Images, which show no eye


class Claim(NamedTuple):
    eye: str
    layout: str


class _Naming(NamedTuple):
    layout: str
    stem: re.Pattern[str]  # its groups, joined, tell one eye from the others
    is_unique: bool = True  # the groups name the eye in whichever folder it lies


def _naming(layout: str, stem: str, *, is_unique: bool = True) -> _Naming:
    return _Naming(layout, re.compile(rf"(?:{stem})\.\w+", re.IGNORECASE), is_unique)


_CASIA_V1 = _naming("CASIA V1", r"(?:.*[_-])??(\d{3})_[12]_\d", is_unique=False)
_IITD = _naming("IITD", r"(.*[_-])?\d\d_([LR])", is_unique=False)
_DISTINCTIVE = (
    _naming("CASIA", r".*?(S\d{4}[LRS])\d\d(?:_\d+)?"),
    _naming("UTIRIS", r"(?:.*[_-])?Img_(\d{3}_[LR])_\d+"),
    _naming("UBIRIS v1", r"(?:.*[_-])?(Img_\d{1,3})_[12]_\d"),
    _naming("UBIRIS v2", r"(?:.*[_-])?(C\d{1,3})_S[12]_I\d\d?"),
    _CASIA_V1,
    _IITD,
    _naming("ND-0405", r"(\d{5})d\d+"),
)
_ANY_DISTINCTIVE = re.compile("|".join(naming.stem.pattern for naming in _DISTINCTIVE), re.IGNORECASE)
# MMU's names could be anything's, so they count only where nearly the whole folder has them.
_MMU = _Naming(
    "MMU", re.compile(r"(?:(.*[a-z][lr])[1-5]|((?:.*[_-])?\d{2,3}0[12])0[1-5])\.bmp", re.IGNORECASE), is_unique=False
)
_NEARLY_ALL = 0.8
_IITD_FRAMES = 10  # of one subject
# Folders that part one eye's files, and say nothing about whose they are.
_SPLIT_FOLDER = re.compile(
    r"(?:train(?:ing)?|test(?:ing)?|val(?:id|idation)?|gallery|probes?)(?:[ _-]?(?:set|data|images))?"
    r"|(?:sessao|session|visit)[ _-]?\d+",
    re.IGNORECASE,
)
_PATTERN_FIELDS = {"subject": r"[^/]+?", "eye": r"[^/]+?", "side": r"left|right|l|r|os|od|\d", "index": r"\d+"}
_MAX_WILDCARDS = 8  # each multiplies the ways in which a path can fail to match


def group_frames(
    frames: list[Frame], assigned: Mapping[str, str] = {}, pattern: str = "", by_iris: Mapping[str, str] = {}
) -> list[Sequence]:
    """Sequences in the order of their first frames.

    An image's eye comes from the first that names it: `assigned`, `pattern`, `by_iris`, the layout.
    """
    eyes = {image: claim.eye for image, claim in claims_of(frames).items()}
    eyes.update(by_iris)
    if pattern:
        eyes |= eyes_by_pattern(frames, pattern)
    eyes |= {image: present_name(eye, by_iris) for image, eye in assigned.items()}
    members: dict[str, list[Frame]] = defaultdict(list)
    for frame in frames:
        members[eyes[frame.image]].append(frame)
    return [
        Sequence(
            eye if len(own) <= MAX_SEQUENCE else f"{eye} (part {start // MAX_SEQUENCE + 1})",
            eye,
            tuple(own[start : start + MAX_SEQUENCE]),
        )
        for eye, own in members.items()
        for start in range(0, len(own), MAX_SEQUENCE)
    ]


def is_by_iris(eye: str) -> bool:
    """Whether the matcher made this group, which is then no label to measure the matcher by."""
    return eye.endswith(BY_IRIS)


def present_name(eye: str, by_iris: Mapping[str, str]) -> str:
    """A frame that was moved to an iris's group follows that iris, even if the group has been named anew."""
    return by_iris.get(eye.removesuffix(BY_IRIS), eye) if is_by_iris(eye) else eye


def is_unwrap(frame: Frame) -> bool:
    """Whether it lies in IITD's folder of unwraps, which are no pictures of an eye."""
    return frame.image.lower().split("/")[-2:-1] == ["normalized_images"]


def eyes_by_pattern(frames: list[Frame], pattern: str) -> dict[str, str]:
    """The eye of each frame whose path ends as `pattern` does, such as `{subject}_{side}_*`."""
    pieces = re.split(r"(\{\w*\}|\*+)", pattern.replace("\\", "/"))
    fields = [piece[1:-1] for piece in pieces[1::2] if piece.startswith("{")]
    if unknown := set(fields) - set(_PATTERN_FIELDS):
        raise UserError(f"Unknown field {{{unknown.pop()}}}: use {{subject}}, {{side}}, {{eye}}, {{index}} and *.")
    if not set(fields) - {"index"}:
        raise UserError("The pattern needs {subject}, {side} or {eye} to tell the eyes apart.")
    if len(pieces) // 2 > _MAX_WILDCARDS:
        raise UserError(f"A pattern can have at most {_MAX_WILDCARDS} fields and stars.")

    def translated(position: int, piece: str) -> str:
        if position % 2 == 0:
            return re.escape(piece)
        if piece.startswith("*"):
            return "[^/]*?"
        expression = _PATTERN_FIELDS[piece[1:-1]]
        return expression if piece == "{index}" else f"({expression})"

    body = "".join(translated(position, piece) for position, piece in enumerate(pieces))
    matcher = re.compile(rf"(?:^|/){body}(?:\.\w+)?(?:#\d+)?$", re.IGNORECASE)
    return {
        frame.image: "_".join(found.groups()).upper()
        for frame in in_turns(frames)
        if (found := matcher.search(frame.image))
    }


def check_pattern(frames: list[Frame], pattern: str) -> None:
    """Raise `UserError` unless `pattern` is empty or fits at least one frame."""
    if pattern and not eyes_by_pattern(frames, pattern):
        raise UserError(f"The pattern {pattern} matches no image. A path here looks like {frames[0].image}.")


class _Batch(NamedTuple):
    """The files of one folder that claim to be one eye."""

    eye: str
    layout: str
    identity: str  # equal for one eye's batches in visit, train and test folders
    unique_key: str  # equal for one eye's batches anywhere, if the names allow that
    images: list[str]


def claims_of(frames: list[Frame]) -> dict[str, Claim]:
    """For each image, the eye that its name or folder suggests."""
    claims = {}
    folders: dict[str, list[Frame]] = defaultdict(list)
    for frame in in_turns(frames):
        if frame.page is not None and frame.kind != "record":
            claims[frame.image] = Claim(frame.image.rpartition("#")[0], PAGES)
        else:
            folders[frame.image.rpartition("/")[0]].append(frame)
    batches = []
    for folder, own in in_turns(folders.items()):
        if is_unwrap(own[0]):
            claims |= {frame.image: Claim(frame.image, UNWRAPS) for frame in own}
        else:
            batches += _batches_in(folder, own)
    for eye, joined in _joined(batches):
        images = [image for batch in joined for image in batch.images]
        if joined[0].layout == FOLDERS and len(images) > MAX_SEQUENCE:
            claims |= {image: Claim(image, NOTHING) for image in images}
        else:
            claims |= dict.fromkeys(images, Claim(eye.strip("/") or "(top folder)", joined[0].layout))
    return claims


def _batches_in(folder: str, frames: list[Frame]) -> list[_Batch]:
    owner = "/".join(part for part in folder.split("/") if not _SPLIT_FOLDER.fullmatch(part))
    names = [frame.image.rpartition("/")[2] for frame in frames]
    members: dict[tuple[_Naming | None, str], list[str]] = defaultdict(list)
    for frame, reading in zip(frames, _readings(owner, names), strict=True):
        members[reading or (None, frame.side)].append(frame.image)

    batches = []
    for (naming, key), images in members.items():
        if naming is _CASIA_V1:  # its visit folders are called 1 and 2
            eye, identity = (re.sub(r"(^|/)[12]$", "", path) for path in (folder, owner))
            eye, identity = (path if path.endswith(key) else f"{path}/{key}" for path in (eye, identity))
        else:
            needs_key = len(members) > 1 or key in ("L", "R") or not folder
            eye, identity = f"{folder}/{key}" if needs_key else folder, f"{owner}/{key}"
        unique_key = key if naming and naming.is_unique else ""
        batches.append(_Batch(eye, naming.layout if naming else FOLDERS, identity, unique_key, images))
    return batches


def _readings(folder: str, names: list[str]) -> list[tuple[_Naming, str] | None]:
    """For each of a folder's file names, the naming that it follows and its eye's key."""
    plain = [_read(name, (_MMU,)) for name in in_turns(names)]
    if sum(map(bool, plain)) >= _NEARLY_ALL * len(names) and not folder.lower().endswith(("left", "right")):
        return plain
    readings = [_read(name, _DISTINCTIVE) if _ANY_DISTINCTIVE.fullmatch(name) else None for name in names]
    # In IITD, a folder holds one subject's few frames. More names such as 01_L.jpg than that number the subjects.
    bare = ((_IITD, "L"), (_IITD, "R"))
    numbers = {name[:2] for name, reading in zip(names, readings, strict=True) if reading in bare}
    if len(numbers) > 2 * _IITD_FRAMES:
        return [None if reading in bare else reading for reading in readings]
    return readings


def _read(name: str, namings: tuple[_Naming, ...]) -> tuple[_Naming, str] | None:
    for naming in namings:
        if match := naming.stem.fullmatch(name):
            return naming, "".join(filter(None, match.groups())).upper()
    return None


def _joined(batches: list[_Batch]) -> list[tuple[str, list[_Batch]]]:
    """Each eye's name and batches."""
    by_key: dict[str, list[_Batch]] = defaultdict(list)
    for batch in batches:
        by_key[batch.unique_key].append(batch)
    # The same file names in two folders are two sets, such as pictures and their masks.
    joinable = {key for key, own in by_key.items() if key and len(own) > 1 and _has_distinct_stems(own)}
    eyes: dict[tuple[bool, str], list[_Batch]] = defaultdict(list)
    for batch in batches:
        eyes[(True, batch.unique_key) if batch.unique_key in joinable else (False, batch.identity)].append(batch)
    return [(own[0].eye if len({batch.eye for batch in own}) == 1 else name, own) for (_, name), own in eyes.items()]


def _has_distinct_stems(batches: list[_Batch]) -> bool:
    stems = [image.rpartition("/")[2].rpartition(".")[0] for batch in batches for image in batch.images]
    return len(set(stems)) == len(stems)
