"""write the distances among all images"""

import argparse
from pathlib import Path

from iris_core.cli import options as shared
from iris_core.progress import Progress
from iris_core.project.collection import Collection
from iris_core.wording import counted
from iris_core.workflows.batch import all_distances
from iris_core.workflows.exporting.distances import check_distances_target, write_distances

EDITS = False


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("out", type=Path, metavar="OUT.npz")
    shared.add_proposal_options(parser)


def run(collection: Collection, options: argparse.Namespace, progress: Progress) -> str:
    check_distances_target(options.out)
    images, distances = all_distances(collection, workers=options.workers, progress=progress)
    write_distances(options.out, images, distances)
    return f"Wrote the distances among {counted(len(images), 'image')}."
