"""write the accepted masks, a data sheet and checksums, with nothing of the pictures"""

import argparse
from pathlib import Path

from iris_core.progress import Progress
from iris_core.project.collection import Collection
from iris_core.wording import counted
from iris_core.workflows.teamwork.publishing import publish

EDITS = False


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("out", type=Path, metavar="OUT")
    parser.add_argument("--anonymous", action="store_true", help="give authors numbers in place of their names")


def run(collection: Collection, options: argparse.Namespace, progress: Progress) -> str:
    count = publish(collection, options.out, anonymous=options.anonymous, progress=progress)
    return f"Published {counted(count, 'mask')}."
