"""share the sequences out among people, as one file each"""

import argparse
from pathlib import Path

from iris_core.progress import Progress
from iris_core.project.collection import Collection
from iris_core.wording import counted
from iris_core.workflows.teamwork.sharing import BLINDNESS, share_out

EDITS = True


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("out", type=Path, metavar="OUT")
    parser.add_argument("people", nargs="+", metavar="NAME")
    parser.add_argument("--double", type=float, default=0, metavar="PERCENT", help="the share that two people get")
    parser.add_argument("--blind", choices=BLINDNESS, default="none", help="what is marked with the proposals hidden")


def run(collection: Collection, options: argparse.Namespace, progress: Progress) -> str:
    doubled = options.double / 100
    shares = share_out(collection, options.out, options.people, doubled=doubled, blind=options.blind, progress=progress)
    return "\n".join(f"{path}: {counted(len(share.frames), 'frame')}" for path, share in shares.items())
