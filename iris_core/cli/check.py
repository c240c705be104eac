"""check a published ground truth, and that these are its images"""

import argparse
from pathlib import Path

from iris_core.errors import UserError
from iris_core.progress import Progress
from iris_core.project.collection import Collection
from iris_core.workflows.teamwork.publishing import check_publication

EDITS = False


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("published", type=Path, metavar="SET")


def run(collection: Collection, options: argparse.Namespace, progress: Progress) -> str:
    checked = check_publication(collection, options.published, progress=progress)
    if checked.missing:
        raise UserError(checked.summary())
    return checked.summary()
