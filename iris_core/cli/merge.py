"""bring in another person's project or share"""

import argparse
from pathlib import Path

from iris_core.errors import UserError
from iris_core.progress import Progress
from iris_core.project.collection import Collection
from iris_core.wording import counted
from iris_core.workflows.teamwork.disputes import settle_above
from iris_core.workflows.teamwork.mask_folders import plan_masks_as_person
from iris_core.workflows.teamwork.merging import apply_merge, plan_merge, undo_merge

EDITS = True


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("other", type=Path, nargs="?", metavar="OTHER", help="a project's folder, or a share's file")
    parser.add_argument(
        "--as", dest="person", metavar="NAME", help="OTHER is a folder of masks, which stand as this person's"
    )
    parser.add_argument("--undo", action="store_true", help="take back the last merge")
    parser.add_argument("--settle", type=float, metavar="IOU", help="take the majority where versions agree this well")


def run(collection: Collection, options: argparse.Namespace, progress: Progress) -> str:
    has_job = options.other is not None or options.settle is not None
    if options.undo == has_job:
        raise UserError("Name a project to merge, or give --settle, or else give --undo alone.")
    if options.undo:
        return undo_merge(collection)
    lines = []
    if options.other:
        if options.person is None:
            merged = plan_merge(collection, options.other, progress)
        else:
            merged = plan_masks_as_person(collection, options.other, options.person, progress)
        apply_merge(collection, merged)
        lines += [*merged.remarks, merged.summary()]
    if options.settle is not None:
        settled = collection.apply(settle_above(collection, options.settle, progress))
        lines.append(f"Settled {counted(len(settled), 'dispute')}.")
    return "\n".join(lines)
