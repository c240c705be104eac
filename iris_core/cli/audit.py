"""list misfiled frames, sequences that are one eye or two, and copies"""

import argparse
from pathlib import Path

from iris_core.cli import options as shared
from iris_core.progress import Progress
from iris_core.project.collection import Collection
from iris_core.wording import counted
from iris_core.workflows.auditing import audit, check_table_target, tally, write_findings

EDITS = False


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("out", type=Path, metavar="OUT.csv")
    shared.add_proposal_options(parser)
    shared.add_grouping_options(parser)


def run(collection: Collection, options: argparse.Namespace, progress: Progress) -> str:
    check_table_target(options.out)
    findings = audit(collection, workers=options.workers, progress=progress)
    write_findings(findings, options.out)
    return f"Wrote {options.out}. Among {counted(len(collection.frames), 'image')}: {tally(findings) or 'no findings'}."
