"""Keeps a manifest and moves by hand true when files and folders are renamed."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from iris_core.dataset.content import file_name
from iris_core.dataset.frames import Frame
from iris_core.dataset.layouts import BY_IRIS, group_frames
from iris_core.progress import Progress
from iris_core.project.binding import Binding
from iris_core.project.following import renames
from iris_core.project.settings import Settings
from iris_core.project.state import Change


def has_moves(binding: Binding) -> bool:
    return any(state.eye for state in binding.states.values())


def follow_renames(
    binding: Binding, frames: Mapping[str, Frame], settings: Settings, author: str, progress: Progress
) -> dict[str, str]:
    """Keep the frames that were moved by hand with their eyes. Returns the renamed frames' new names by their old."""
    files = renames(binding.before.files, binding.contents, progress)
    images = renamed_images(frames, files) if files else {}
    if images and has_moves(binding):
        eyes = _renamed_eyes(frames, images, settings.manifest, settings.pattern)
        eyes |= {old + BY_IRIS: new + BY_IRIS for old, new in images.items()}
        _rename_moves(binding, frames, eyes, author)
    if binding.is_from_format_1 and has_moves(binding):
        eyes = _joined_eyes(frames, renamed_manifest(settings.manifest, images), settings.pattern)
        _rename_moves(binding, frames, eyes, author)
    return images


def _rename_moves(binding: Binding, frames: Mapping[str, Frame], eyes: Mapping[str, str], author: str) -> None:
    for image, state in list(binding.states.items()):
        if state.eye and eyes.get(state.eye, state.eye) != state.eye:
            picture, renamed = binding.contents.picture(frames[image]), state._replace(eye=eyes[state.eye])
            binding.apply(image, Change(binding.thread_for(image), picture, renamed, "rename"), author)


def renamed_images(frames: Mapping[str, Frame], renames: Mapping[str, str]) -> dict[str, str]:
    """Frames' new names by their old, from the same for files."""
    old_names = {new: old for old, new in renames.items()}
    return {
        old_names[name] + frame.image.removeprefix(name): frame.image
        for frame in frames.values()
        if (name := file_name(frame)) in old_names
    }


def renamed_manifest(manifest: Mapping[str, str], images: Mapping[str, str]) -> dict[str, str]:
    """Each row goes with its picture. One whose file is missing stays, unless another picture took that name."""
    taken = set(images.values())
    kept = {image: eye for image, eye in manifest.items() if image not in images and image not in taken}
    return kept | {images[image]: eye for image, eye in manifest.items() if image in images}


def _renamed_eyes(
    frames: Mapping[str, Frame], images: Mapping[str, str], manifest: Mapping[str, str], pattern: str
) -> dict[str, str]:
    """What each eye is called now: the name that most of its frames have. `manifest` has the old names."""
    old_names = {new: old for old, new in images.items()}
    earlier = [frame._replace(image=old_names.get(image, image)) for image, frame in frames.items()]
    eyes_before = _eyes(earlier, manifest, pattern)
    eyes_now = _eyes(list(frames.values()), renamed_manifest(manifest, images), pattern)
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for old, image in zip(earlier, frames, strict=True):
        votes[eyes_before[old.image]][eyes_now[image]] += 1
    return {eye: max(names, key=lambda name: (names[name], name == eye)) for eye, names in votes.items()}


def _joined_eyes(frames: Mapping[str, Frame], manifest: Mapping[str, str], pattern: str) -> dict[str, str]:
    """Present names for eyes that went by their folder, such as train/001, before such folders were joined."""
    eyes = _eyes(list(frames.values()), manifest, pattern)
    candidates: dict[str, set[str]] = defaultdict(set)
    for image, eye in eyes.items():
        folder = image.rpartition("/")[0]
        candidates[folder].add(eye)
        candidates[f"{folder}/{eye.rpartition('/')[2]}"].add(eye)
    in_use = set(eyes.values())
    return {name: min(own) for name, own in candidates.items() if len(own) == 1 and name not in in_use}


def _eyes(frames: list[Frame], manifest: Mapping[str, str], pattern: str) -> dict[str, str]:
    return {frame.image: own.eye for own in group_frames(frames, manifest, pattern) for frame in own.frames}
