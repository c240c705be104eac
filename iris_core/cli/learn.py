"""fit the proposals to the accepted frames"""

import argparse
from pathlib import Path

from iris_core.progress import Progress
from iris_core.project.collection import Collection
from iris_core.workflows.learning import learn
from iris_core.workflows.learnt import adopt, load_learnt, save_learnt, undo_learning

EDITS = True


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("instead of learning").add_mutually_exclusive_group().add_argument
    add("--undo", action="store_true", help="go back to the method before the last learning")
    add("--save", type=Path, metavar="NPZ", help="write what the project has learnt, for another project")
    add("--load", type=Path, metavar="NPZ", help="propose by what another project has learnt")


def run(collection: Collection, options: argparse.Namespace, progress: Progress) -> str:
    if options.save:
        save_learnt(collection, options.save)
        return f"Wrote {options.save}."
    if options.undo:
        undo_learning(collection)
    elif options.load:
        adopt(collection, load_learnt(collection, options.load))
    else:
        return learn(collection, progress=progress).summary
    return f"Proposals now come from {collection.method.name}."
