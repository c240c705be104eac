"""Counts the clicks, drags and keys that bring real frames to IoU 0.95, and times the one-click preview.

    python -m benchmarks.gestures DATA [--sets africa mmu1] [--training] [--no-lasso]

DATA holds the sets as `training/real_sets.py` describes them. The annotator is `tests/annotator.py`.
"""

import argparse
import shutil
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np

from tests.annotator import Annotator
from tests.user import User
from training.real_sets import Photo, photos

GOAL, MOST_GESTURES = 0.95, 20


def preview_seconds(user: User) -> list[float]:
    """From a move of the pointer to the repainted picture, at places all over the ring."""
    ring, times = user.annotation.ring, []
    user.press("J")
    for angle in np.linspace(0, 2 * np.pi, 10, endpoint=False) if ring else ():
        started = time.thread_time()
        user.hover(ring.to_image(angle, 0.2 + angle / 9))
        user.page.eye.repaint()
        user.page.unwrap.repaint()
        times.append(time.thread_time() - started)
    return times


def measure(name: str, chosen: list[Photo], *, lassoes: bool) -> None:
    rows, tools, previews = [], Counter[str](), []
    with tempfile.TemporaryDirectory() as scratch, User(scratch) as user:
        for number, photo in enumerate(chosen):
            # One folder each, so that no frame is helped by another of its eye.
            folder = Path(scratch, str(number))
            folder.mkdir()
            shutil.copy(photo.path, folder)
            user.open(folder)
            assert user.session.frame.image == photo.path.name
            user.page.eye.follow_iris(True)
            previews += preview_seconds(user)
            user.press("C")
            annotator = Annotator(user, photo.truth(), number, lassoes=lassoes)
            before = annotator.score()
            rows.append((before, annotator.correct(GOAL, MOST_GESTURES), annotator.score()))
            tools.update(annotator.made)
    before, counts, after = np.array(rows).T
    print(
        f"{name}, {len(rows)} frames: proposals at IoU {np.median(before):.3f}; median {np.median(counts):g} gestures, "
        f"{np.median(counts[counts > 0]):g} among the {np.count_nonzero(counts)} that needed any; "
        f"{np.mean(counts <= 6):.0%} within 6; {np.mean(after < GOAL):.0%} not there after {MOST_GESTURES}."
    )
    print(f"  Strokes by tool's key: {dict(tools.most_common())}")
    print(f"  Preview, CPU time: median {1000 * np.median(previews):.0f} ms, longest {1000 * max(previews):.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", default=["africa", "mmu1"])
    parser.add_argument("--training", action="store_true", help="use the frames that are not held out")
    parser.add_argument("--every", type=int, default=1, help="use only each so-manyth frame")
    parser.add_argument("--no-lasso", action="store_true", help="since one long lasso can follow any edge")
    options = parser.parse_args()
    for name in options.sets:
        measure(
            name,
            photos(options.data / name, held_out=not options.training)[:: options.every],
            lassoes=not options.no_lasso,
        )


if __name__ == "__main__":
    main()
