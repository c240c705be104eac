"""bring in masks, circles, labelme or COCO files, or an export"""

import argparse
from pathlib import Path

from iris_core.formats.masks import POLARITIES, parse_mapping
from iris_core.formats.shapes import MEANINGS
from iris_core.progress import Progress
from iris_core.project.collection import Collection
from iris_core.wording import counted
from iris_core.workflows.importing import import_marks

EDITS = True


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", type=Path, metavar="SOURCE")
    add("--polarity", choices=POLARITIES, help="what white means in the masks, if they do not show it")
    add(
        "--map",
        action="append",
        default=[],
        metavar="2=iris,hair=other",
        help=f"what a mask's values or a shape's label mean: {', '.join(MEANINGS)}",
    )
    add("--add-lashes", action="store_true", help="add the network's lashes and glints to masks that have only lids")
    add("--replace", action="store_true", help="replace a person's work too")
    add("--accept", action="store_true", help="accept the imported frames as ground truth, except those in doubt")
    add("--accept-doubtful", action="store_true", help="accept those in doubt too")


def run(collection: Collection, options: argparse.Namespace, progress: Progress) -> str:
    names = ("polarity", "add_lashes", "replace", "accept", "accept_doubtful")
    chosen = {name: getattr(options, name) for name in names}
    mapping = parse_mapping(",".join(options.map))
    imported = import_marks(collection, options.source, mapping=mapping, **chosen, progress=progress)
    lines = imported.details()
    if imported.kept:
        advice = "" if options.replace else "; --replace overrides it"
        lines.append(f"Kept a person's work on {counted(len(imported.kept), 'frame')}{advice}.")
    return "\n".join([*lines, imported.summary()])
