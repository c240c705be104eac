"""What the benchmarks on real eyes share: their arguments, and a scratch copy of one side of the split."""

import argparse
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from iris_core.project.collection import Collection
from training.real_sets import SETS, Photo, photos


def chosen_sets(
    description: str | None, default: Iterable[str] = SETS, choices: Iterable[str] = SETS
) -> dict[str, list[Photo]]:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds " + ", ".join(choices))
    parser.add_argument("--sets", nargs="+", choices=choices, default=default)
    parser.add_argument("--training-subjects", action="store_true", help="for tuning; never for a published figure")
    options = parser.parse_args()
    return {name: photos(options.data / name, held_out=not options.training_subjects) for name in options.sets}


@contextmanager
def collection_of(members: list[Photo]) -> Iterator[Collection]:
    with tempfile.TemporaryDirectory() as scratch:
        for photo in members:
            (copy := Path(scratch, photo.image)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(photo.path, copy)
        with Collection(scratch) as collection:
            collection.configure(manifest={photo.image: photo.eye for photo in members})
            yield collection
