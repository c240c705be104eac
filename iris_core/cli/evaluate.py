"""run both papers' experiments and write a report"""

import argparse
from dataclasses import fields
from pathlib import Path

from iris_core.cli import options as shared
from iris_core.evaluation.workbench import Evaluation, evaluate
from iris_core.evaluation.writing import write_report
from iris_core.formats.masks import POLARITIES
from iris_core.progress import Progress
from iris_core.project.collection import Collection
from iris_core.workflows.exporting.destination import refuse_sources

EDITS = False


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("out", type=Path, metavar="OUT")
    shared.add_proposal_options(parser)
    shared.add_choice_options(parser)
    add = parser.add_argument
    parser.add_argument("--polarity", choices=POLARITIES, help="what white means in the masks, if they do not show it")
    add("--truth", type=Path, metavar="DIR", help="truth masks (default: the accepted frames)")
    add("--masks", type=Path, metavar="DIR", help="score these masks, such as a second person's, and not the proposals")
    add("--clustering-sweep", action="store_true", help="score the paper's 22 variants for k = 2 and 3")
    add(
        "--sweep-frames",
        type=shared.positive,
        metavar="N",
        help=f"frames in the sweep (default: {Evaluation.sweep_frames})",
    )
    add("--paper-counting", action="store_true", help="count ordered pairs, and each image against itself")


def run(collection: Collection, options: argparse.Namespace, progress: Progress) -> str:
    refuse_sources(options.out, collection)
    given = {field.name: value for field in fields(Evaluation) if (value := getattr(options, field.name)) is not None}
    report = evaluate(collection, Evaluation(**given), workers=options.workers, progress=progress)
    eer = report.figures["eer"]
    outcome = f"Wrote {write_report(report, collection, options.out)}." + ("" if eer is None else f" EER {eer:.3%}.")
    return "\n".join([*report.warnings, outcome])
