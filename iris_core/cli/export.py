"""write masks, chosen frames and frames.csv"""

import argparse
from pathlib import Path

from iris_core.choice.selection import DEFAULT_STRATEGY, STRATEGIES
from iris_core.cli import options as shared
from iris_core.progress import Progress
from iris_core.project.collection import Collection
from iris_core.workflows.exporting.export import SCOPES, export
from iris_core.workflows.exporting.products import DEFAULT_PRODUCTS, PRODUCTS

EDITS = False


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("out", type=Path, metavar="OUT")
    shared.add_proposal_options(parser)
    shared.add_choice_options(parser)
    add = parser.add_argument
    add("--strategy", choices=STRATEGIES, help=f"default: the project's, at first {DEFAULT_STRATEGY}")
    add("--scope", choices=SCOPES, default="all")
    add("--write", type=shared.words, default=DEFAULT_PRODUCTS, metavar="masks,chosen", help=", ".join(PRODUCTS))
    add("--with-rejected", action="store_true", help="write the masks of rejected and disputed frames too")


def run(collection: Collection, options: argparse.Namespace, progress: Progress) -> str:
    if options.group_size:
        collection.configure(group_size=options.group_size)
    chosen = {name: getattr(options, name) for name in ("occluders", "scope", "with_rejected", "workers")}
    return f"Exported {export(collection, options.out, products=options.write, **chosen, progress=progress)}."
