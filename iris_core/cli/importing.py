"""bring in masks, circles, labelme or COCO files"""

import argparse
from pathlib import Path

from iris_core.errors import UserError
from iris_core.formats.masks import POLARITIES
from iris_core.progress import Progress
from iris_core.project.collection import Collection
from iris_core.workflows.importing import import_changes, plan_import

EDITS = True


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="SOURCE")
    parser.add_argument("--polarity", choices=POLARITIES, help="what white means in the masks, if they do not show it")
    parser.add_argument("--replace", action="store_true", help="replace a person's work too")
    parser.add_argument("--accept", action="store_true", help="accept the imported frames as ground truth")


def run(collection: Collection, options: argparse.Namespace, progress: Progress) -> str:
    plan = plan_import(collection, options.source, progress)
    for source, why in plan.ambiguous:
        raise UserError(f"Nothing was imported, because {source} is ambiguous: {why}.")
    kept = 0 if options.replace else len(plan.protected(collection))
    changes, failures = import_changes(
        collection,
        plan,
        polarity=options.polarity,
        replace_work=options.replace,
        accept=options.accept,
        progress=progress,
    )
    collection.apply(changes)
    lines = [f"Skipped {source}: {why}." for source, why in plan.skipped + failures]
    if not changes and not kept:
        raise UserError("\n".join(["Nothing was imported.", *lines[:20]]))
    lines += [f"Kept a person's work on {kept:,} frames; --replace overrides it."] * bool(kept)
    return "\n".join([*lines, f"Imported {len(changes):,} frames."])
