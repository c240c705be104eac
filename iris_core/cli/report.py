"""write each person's progress, and each pair's agreement"""

import argparse
from pathlib import Path

from iris_core.progress import Progress
from iris_core.project.collection import Collection
from iris_core.workflows.teamwork.agreement import team_report, write_team_report

EDITS = False


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("out", type=Path, metavar="OUT")


def run(collection: Collection, options: argparse.Namespace, progress: Progress) -> str:
    write_team_report(collection, team_report(collection, progress), options.out)
    return f"Wrote progress.csv and agreement.csv to {options.out}."
