"""Works out which frames show the same eye."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping

from iris_core.dataset.frames import Frame, Sequence
from iris_core.errors import UserError

MAX_SEQUENCE = 2000  # a distance matrix grows with the square of this

# Matched against a file's name. The groups, joined, tell one eye from the others in its folder.
_DISTINCTIVE = re.compile(
    r"(?: .*?(?P<casia>S\d{4}[LR])\d\d"
    r"  | (?:.*[_-])??(?P<casia_v1>\d{3})_[12]_\d"
    r"  | (?P<iitd_subject>.*[_-])?\d\d_(?P<iitd_side>[LR])"
    r"  | (?P<notre_dame>\d{5})d\d+"
    r")\.\w+",
    re.IGNORECASE | re.VERBOSE,
)
# MMU's names could be anything's, so they count only where nearly the whole folder has them.
_PLAIN = re.compile(r"(?:(?P<mmu1>.*[a-z][lr])[1-5]|(?P<mmu2>(?:.*[_-])?\d{2,3}0[12])0[1-5])\.bmp", re.IGNORECASE)
_PATTERN_FIELDS = {"subject": r"[^/]+?", "eye": r"[^/]+?", "side": r"left|right|l|r|os|od|\d", "index": r"\d+"}


def group_frames(frames: list[Frame], assigned: Mapping[str, str] = {}, pattern: str = "") -> list[Sequence]:
    """Sequences in the order of their first frames. `assigned` eyes come first, then `pattern`, then known layouts."""
    eyes = _eyes_by_layout(frames)
    if pattern:
        eyes |= eyes_by_pattern(frames, pattern)
    eyes.update(assigned)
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


def eyes_by_pattern(frames: list[Frame], pattern: str) -> dict[str, str]:
    """The eye of each frame whose path ends as `pattern` does, such as `{subject}_{side}_*`."""
    pieces = re.split(r"(\{\w*\}|\*+)", pattern.replace("\\", "/"))
    fields = [piece[1:-1] for piece in pieces[1::2] if piece.startswith("{")]
    if unknown := set(fields) - set(_PATTERN_FIELDS):
        raise UserError(f"Unknown field {{{unknown.pop()}}}: use {{subject}}, {{side}}, {{eye}}, {{index}} and *.")
    if not set(fields) - {"index"}:
        raise UserError("The pattern needs {subject}, {side} or {eye} to tell the eyes apart.")
    if len(pieces) > 17:
        raise UserError("A pattern can have at most 8 fields and stars.")

    def translated(position: int, piece: str) -> str:
        if position % 2 == 0:
            return re.escape(piece)
        if piece.startswith("*"):
            return "[^/]*?"
        return f"({'?:' * (piece == '{index}')}{_PATTERN_FIELDS[piece[1:-1]]})"

    body = "".join(translated(position, piece) for position, piece in enumerate(pieces))
    matcher = re.compile(rf"(?:^|/){body}(?:\.\w+)?(?:#\d+)?$", re.IGNORECASE)
    return {frame.image: "_".join(found.groups()).upper() for frame in frames if (found := matcher.search(frame.image))}


def _eyes_by_layout(frames: list[Frame]) -> dict[str, str]:
    folders: dict[str, list[tuple[Frame, str]]] = defaultdict(list)
    eyes = {}
    for frame in frames:
        if frame.page is not None and frame.kind != "record":
            eyes[frame.image] = frame.image.rpartition("#")[0]
        else:
            folder, _, name = frame.image.rpartition("/")
            folders[folder].append((frame, name))
    for folder, named in folders.items():
        matches = [_PLAIN.fullmatch(name) for _, name in named]
        if sum(map(bool, matches)) < 0.8 * len(named) or folder.lower().endswith(("left", "right")):
            matches = [_DISTINCTIVE.fullmatch(name) for _, name in named]
        keys = [
            "".join(filter(None, match.groups())).upper() if match else frame.side
            for match, (frame, _) in zip(matches, named, strict=True)
        ]
        counts = Counter(keys)
        for (frame, _), match, key in zip(named, matches, keys, strict=True):
            if match and match.lastgroup == "casia_v1":  # both visits are one eye
                eye = re.sub(r"(^|/)[12]$", "", folder)
                eye = eye if eye.endswith(key) else f"{eye}/{key}"
            elif not key and counts[key] > MAX_SEQUENCE:  # too many to be one eye's, and nothing says whose
                eye = frame.image
            else:
                eye = f"{folder}/{key}" if len(counts) > 1 or key in ("L", "R") or not folder else folder
            eyes[frame.image] = eye.strip("/") or "(top folder)"
    return eyes
