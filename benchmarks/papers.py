"""Both papers' main tables, on subjects that the networks never saw."""

from benchmarks.accuracy import OCCLUDERS
from benchmarks.real import chosen_sets, collection_of
from iris_core.evaluation.report import Table, cell_text
from iris_core.evaluation.workbench import Evaluation, evaluate

TABLES = ("choose-then-probe", "strategies", "sweep-n", "sweep-h", "discard", "masks", "clustering-k2", "clustering-k3")


def main() -> None:
    for name, members in chosen_sets(__doc__).items():
        options = Evaluation()
        if name in OCCLUDERS:
            options = Evaluation(truth=members[0].folder / "truth", occluders=OCCLUDERS[name], clustering_sweep=True)
        with collection_of(members) as collection:
            report = evaluate(collection, options)
        for item in (item for items in report.sections.values() for item in items):
            if isinstance(item, Table) and item.name in TABLES:
                print(f"\n{name}: {item.title}")
                for row in (item.header, *item.rows):
                    print(*map(cell_text, row), sep="\t")


if __name__ == "__main__":
    main()
