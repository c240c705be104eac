"""Plants wrong labels and copies in real sets for the audit to find, and groups nameless pictures by iris."""

import shutil
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import cv2
import numpy as np

from benchmarks.real import chosen_sets, collection_of
from iris_core import Collection, analyse_all, audit, read_grey
from iris_core.workflows.auditing import AuditFinding
from training.real_sets import Photo

NAMELESS = 400
EYES_A_ROUND = 11  # that one fault of every kind takes
Planted = tuple[str, set[str], set[str]]  # the kind, and the images that `image` and `other` may be


def plant(collection: Collection, spared: set[str], rng: np.random.Generator) -> list[Planted]:
    """Each fault gets eyes of its own, other than the `spared`. Labels go wrong through the manifest."""
    labels, by_eye = dict(collection.settings.manifest), defaultdict(list)
    for image, eye in labels.items():
        by_eye[eye].append(image)
    eyes = [list(rng.permutation(own)) for eye, own in by_eye.items() if len(own) >= 5 and eye not in spared]
    eyes = [eyes[index] for index in rng.permutation(len(eyes))]
    planted: list[Planted] = []
    for start in range(0, len(eyes) - EYES_A_ROUND + 1, EYES_A_ROUND):
        home, host, absent, other_host, parted, first, second, copied, copy_host, saved, _ = eyes[start:][:EYES_A_ROUND]
        labels[home[0]], labels[absent[0]] = labels[host[0]], labels[other_host[0]]
        for image in absent[1:]:
            (collection.folder / image).unlink()
        labels |= dict.fromkeys(parted[::2], f"parted {start}") | dict.fromkeys(second, labels[first[0]])
        copy, again = f"zz{start}{Path(copied[0]).suffix}", f"zz{start}-again.jpg"
        shutil.copy(collection.folder / copied[0], collection.folder / copy)
        cv2.imwrite(collection.folder / again, read_grey(collection.folder / saved[0]), [cv2.IMWRITE_JPEG_QUALITY, 70])
        labels[copy], labels[again] = labels[copy_host[0]], labels[saved[0]]
        planted += [
            ("misfiled", {home[0]}, set(home)),
            ("misfiled", {absent[0]}, {""}),
            ("same-eye", set(parted), set(parted)),
            ("two-eyes", {*first, *second}, {*first, *second}),
            ("duplicate", {copy}, {copied[0]}),
            ("duplicate", {again}, {saved[0]}),
        ]
    collection.rescan()
    collection.configure(manifest={image: labels[image] for image in collection.frames})
    return planted


def is_right(finding: AuditFinding, fault: Planted) -> bool:
    return finding.kind == fault[0] and finding.image in fault[1] and finding.other in fault[2]


def measure_audit(name: str, collection: Collection) -> None:
    before = audit(collection)
    listed = [(own.kind.value, own.distance and round(own.distance, 3)) for own in before]
    print(f"{name}, {len(collection.frames)} images as labelled: {listed}")
    # A fault that is planted on a real one has no single right answer.
    labels = collection.settings.manifest
    flawed = {labels[image] for own in before for image in (own.image, own.counterpart)}
    planted = plant(collection, flawed, np.random.default_rng(0))
    after, known = audit(collection), {(own.kind, own.image) for own in before}
    missed = [fault[0] for fault in planted if not any(is_right(finding, fault) for finding in after)]
    extra = [own for own in after if (own.kind, own.image) not in known and not any(is_right(own, f) for f in planted)]
    print(f"  {len(planted)} faults planted; missed {missed}; further findings {[own.kind.value for own in extra]}")


def measure_grouping(name: str, members: list[Photo]) -> None:
    members = members[:NAMELESS]
    with tempfile.TemporaryDirectory() as scratch:
        labels = {}
        for number, photo in zip(np.random.default_rng(0).permutation(len(members)), members, strict=True):
            labels[shutil.copy(photo.path, Path(scratch, f"x{number}{photo.path.suffix}")).name] = photo.eye
        with Collection(scratch) as collection:
            analyse_all(collection)
            groups = [Counter(labels[frame.image] for frame in own.frames) for own in collection.sequences]
    sizes = Counter(labels.values())
    whole = sum(len(group) == 1 and group.total() == sizes[next(iter(group))] for group in groups)
    mixed = sum(len(group) > 1 for group in groups)
    print(f"  {len(members)} nameless pictures of {name}: {whole} of {len(sizes)} eyes whole, {mixed} groups mixed")


def main() -> None:
    for name, members in chosen_sets(__doc__).items():
        with collection_of(members) as collection:
            measure_audit(name, collection)
        measure_grouping(name, members)


if __name__ == "__main__":
    main()
