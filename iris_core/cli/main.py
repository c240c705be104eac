"""Parses the command line, opens the collection and runs one subcommand."""

import argparse
import logging
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from tqdm import tqdm

from iris_core.cli import audit, check, distances, evaluate, export, importing, learn, merge, publish, report, share
from iris_core.cli.options import settings_of
from iris_core.errors import UserError
from iris_core.progress import Progress
from iris_core.project.collection import Collection, log
from iris_core.wording import survive_any_console
from iris_core.workflows.grouping import grouping_notice

_COMMANDS = {
    "export": export,
    "distances": distances,
    "evaluate": evaluate,
    "audit": audit,
    "import": importing,
    "learn": learn,
    "share": share,
    "merge": merge,
    "report": report,
    "publish": publish,
    "check": check,
}
_EXAMPLES = """examples:
  iris-batch export eyes out                          masks, chosen frames and frames.csv
  iris-batch export eyes out --scope accepted --write masks,coco
  iris-batch export eyes out --strategy min-distance --group-size 5
  iris-batch distances eyes all.npz                   every image against every other
  iris-batch evaluate eyes report --truth masks --clustering-sweep
  iris-batch audit eyes findings.csv                  misfiled frames and copies
  iris-batch import eyes masks --accept               another tool's masks as ground truth
  iris-batch learn eyes                               fit the proposals to the accepted frames
"""


def main(arguments: Sequence[str] | None = None) -> int:
    survive_any_console()
    options = _parser().parse_args(arguments)
    log.setLevel(logging.ERROR)  # the notices say all that it would
    try:
        with _progress_bar() as progress, _opened(options, progress) as collection:
            for notice in collection.notices:
                tqdm.write(f"iris-batch: {notice}", file=sys.stderr)
            collection.configure(**settings_of(options, collection))
            summary = options.command.run(collection, options, progress)
            if notice := grouping_notice(collection):
                tqdm.write(f"iris-batch: {notice}", file=sys.stderr)
    except UserError as error:
        print(f"iris-batch: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("iris-batch: stopped. Run it again to go on from here.", file=sys.stderr)
        return 130
    print(summary)
    return 0


def _opened(options: argparse.Namespace, progress: Progress) -> Collection:
    author = options.author if options.command.EDITS else None
    read_only = not options.command.EDITS
    return Collection(options.folder, options.project, read_only=read_only, author=author, progress=progress)


@contextmanager
def _progress_bar() -> Iterator[Progress]:
    with tqdm(disable=None, leave=False, unit="", unit_scale=True, smoothing=0.05) as bar:

        def report(stage: str, done: int, total: int) -> None:
            if not bar.disable and (bar.desc, bar.total) != (stage, total):
                bar.desc = stage
                bar.reset(total)
                bar.n = bar.last_print_n = done
            bar.update(done - bar.n)

        yield report


def _parser() -> argparse.ArgumentParser:
    style: dict[str, Any] = {"epilog": _EXAMPLES, "formatter_class": argparse.RawDescriptionHelpFormatter}
    parser = argparse.ArgumentParser(
        "iris-batch", description="Analyse a folder of eye images without a window.", **style
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {version('iris-gui')}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    for name, module in _COMMANDS.items():
        own = commands.add_parser(name, help=module.__doc__, description=module.__doc__, **style)
        own.set_defaults(command=module)
        own.add_argument("folder", type=Path, metavar="FOLDER", help="the images")
        own.add_argument("--project", type=Path, metavar="DIR", help="where work is kept (default: FOLDER/.iris-gui)")
        if module.EDITS:
            own.add_argument("--author", metavar="NAME", help="who is working (default: the login name)")
        module.add_options(own)
    return parser
