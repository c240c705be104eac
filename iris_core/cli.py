"""The `iris-batch` command."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, fields
from importlib.metadata import version
from pathlib import Path
from typing import Any

from tqdm import tqdm

from iris_core.choice.selection import DEFAULT_STRATEGY, STRATEGIES
from iris_core.errors import UserError
from iris_core.evaluation.workbench import Evaluation, evaluate
from iris_core.evaluation.writing import write_report
from iris_core.formats.manifest import read_manifest
from iris_core.formats.masks import POLARITIES
from iris_core.methods.clustering.features import FEATURES
from iris_core.methods.clustering.method import DISTANCES, Clustering
from iris_core.model.labels import ANY_OCCLUDER, OCCLUDERS, Label, label_name
from iris_core.progress import Progress
from iris_core.project.collection import Collection
from iris_core.workflows.batch import all_distances
from iris_core.workflows.exporting.destination import refuse_sources
from iris_core.workflows.exporting.distances import check_distances_target, write_distances
from iris_core.workflows.exporting.export import SCOPES, export
from iris_core.workflows.exporting.products import DEFAULT_PRODUCTS, PRODUCTS
from iris_core.workflows.importing import import_changes, plan_import

_EXAMPLES = """examples:
  iris-batch export eyes out                          masks, chosen frames and frames.csv
  iris-batch export eyes out --scope accepted --write masks,coco
  iris-batch export eyes out --strategy min-distance --group-size 5
  iris-batch distances eyes all.npz                   every image against every other
  iris-batch evaluate eyes report --truth masks --clustering-sweep
  iris-batch import eyes masks --accept               another tool's masks as ground truth
"""


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        with Collection(options.folder, options.project, read_only=options.run is not _import) as collection:
            collection.configure(**_settings(options, collection))
            with _progress_bar() as progress:
                summary = options.run(collection, options, progress)
    except UserError as error:
        print(f"iris-batch: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("iris-batch: stopped. Run it again to go on from here.", file=sys.stderr)
        return 130
    print(summary)
    return 0


def _export(collection: Collection, options: argparse.Namespace, progress: Progress) -> str:
    chosen = {"products": options.write, "occluders": options.occluders, "scope": options.scope}
    return f"Exported {export(collection, options.out, **chosen, workers=options.workers, progress=progress)}."


def _distances(collection: Collection, options: argparse.Namespace, progress: Progress) -> str:
    check_distances_target(options.out)
    images, distances = all_distances(collection, workers=options.workers, progress=progress)
    write_distances(options.out, images, distances)
    return f"Wrote the distances among {len(images):,} images."


def _evaluate(collection: Collection, options: argparse.Namespace, progress: Progress) -> str:
    refuse_sources(options.out, collection)
    given = {field.name: value for field in fields(Evaluation) if (value := getattr(options, field.name)) is not None}
    report = evaluate(collection, Evaluation(**given), workers=options.workers, progress=progress)
    eer = report.figures["eer"]
    return f"Wrote {write_report(report, collection, options.out)}." + ("" if eer is None else f" EER {eer:.3%}.")


def _import(collection: Collection, options: argparse.Namespace, progress: Progress) -> str:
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


def _settings(options: argparse.Namespace, collection: Collection) -> dict[str, Any]:
    """What the flags change. The project's own settings hold for the rest."""
    flags = {name: value for name, value in vars(options).items() if value is not None}
    settings: dict[str, Any] = {name: flags[name] for name in ("strategy", "pattern") if name in flags}
    settings |= {name: str(flags[name].absolute()) for name in ("distances_file", "quality_file") if name in flags}
    if "group_size" in flags and options.run is _export:
        settings["group_size"] = options.group_size
    if "manifest" in flags:
        settings["manifest"] = read_manifest(options.manifest, collection.frames)
    clustering = {field.name: flags[field.name] for field in fields(Clustering) if field.name in flags}
    if flags.get("method") == "clustering":
        if clustering.get("algorithm") == "k-means":
            clustering.setdefault("distance", DISTANCES["k-means"][0])
        settings["clustering"] = asdict(Clustering(**clustering))
    elif clustering:
        raise UserError("Clustering options need --method clustering.")
    elif "method" in flags:
        settings |= {"clustering": None, "habits": ""}
    return settings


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


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.lower().replace(",", " ").split())


def _occluders(text: str) -> Label:
    labels = {label_name(label): label for label in OCCLUDERS} | {"none": Label(0)}
    if unknown := set(_words(text)) - set(labels):
        raise argparse.ArgumentTypeError(f"unknown class {unknown.pop()!r}: choose from {', '.join(labels)}")
    return Label(sum(labels[word] for word in set(_words(text))))


def _weights(text: str) -> tuple[float, ...]:
    given = {name: float(weight or 1) for name, _, weight in (word.partition("=") for word in _words(text))}
    if unknown := set(given) - set(FEATURES):
        raise argparse.ArgumentTypeError(f"unknown feature {unknown.pop()!r}: choose from {', '.join(FEATURES)}")
    return tuple(given.get(name, 0.0) for name in FEATURES)


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("must be a whole number, at least 1")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    style: dict[str, Any] = {"epilog": _EXAMPLES, "formatter_class": argparse.RawDescriptionHelpFormatter}
    parser = argparse.ArgumentParser(
        "iris-batch", description="Analyse a folder of eye images without a window.", **style
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {version('iris-gui')}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(run: Any, description: str, target: str, metavar: str) -> argparse.ArgumentParser:
        own = commands.add_parser(run.__name__[1:], help=description, description=description, **style)
        own.set_defaults(run=run)
        own.add_argument("folder", type=Path, metavar="FOLDER", help="the images")
        own.add_argument(target, type=Path, metavar=metavar)
        own.add_argument("--project", type=Path, metavar="DIR", help="where work is kept (default: FOLDER/.iris-gui)")
        return own

    exporting = command(_export, "write masks, chosen frames and frames.csv", "out", "OUT")
    comparing = command(_distances, "write the distances among all images", "out", "OUT.npz")
    evaluating = command(_evaluate, "run both papers' experiments and write a report", "out", "OUT")
    importing = command(_import, "bring in masks, circles, labelme or COCO files", "source", "SOURCE")

    for own in (exporting, comparing, evaluating):
        own.add_argument("--workers", type=_positive, metavar="N", help="processes (default: all cores)")
        group = own.add_argument_group("proposals")
        group.add_argument("--method", choices=("network", "clustering"), help="how occlusion is proposed")
        group.add_argument("--algorithm", choices=DISTANCES, help="default: k-medoids")
        group.add_argument("--distance", choices=DISTANCES["k-medoids"], metavar="NAME", help="%(choices)s")
        group.add_argument("--k", "-k", type=int, help="clusters, 2 to 8 (default: 3)")
        group.add_argument(
            "--features", dest="weights", type=_weights, metavar="NAME[=WEIGHT],…", help=", ".join(FEATURES)
        )
        group.add_argument("--seed", type=int)
    for own in (exporting, evaluating):
        add = own.add_argument
        add(
            "--occluders",
            type=_occluders,
            default=ANY_OCCLUDER,
            metavar="lid,lash,glint,other",
            help="classes to cut out",
        )
        add("--group-size", type=_positive, metavar="N", help="choose one frame from each N in a row")
        add("--pattern", help="how file names tell eyes apart, such as {subject}_{side}_*")
        add("--manifest", type=Path, metavar="CSV", help="a table of each image's eye")
        add("--distances", dest="distances_file", type=Path, metavar="NPZ", help="your own matcher's distances")
        add("--quality", dest="quality_file", type=Path, metavar="CSV", help="your own quality scores")
    for own in (evaluating, importing):
        own.add_argument("--polarity", choices=POLARITIES, help="what white means in the masks, if they do not show it")

    add = exporting.add_argument
    add("--strategy", choices=STRATEGIES, help=f"default: the project's, at first {DEFAULT_STRATEGY}")
    add("--scope", choices=SCOPES, default="all")
    add("--write", type=_words, default=DEFAULT_PRODUCTS, metavar="masks,chosen", help=", ".join(PRODUCTS))
    add = evaluating.add_argument
    add("--truth", type=Path, metavar="DIR", help="truth masks (default: the accepted frames)")
    add("--masks", type=Path, metavar="DIR", help="score these masks, such as a second person's, and not the proposals")
    add("--clustering-sweep", action="store_true", help="score the paper's 22 variants for k = 2 and 3")
    add("--sweep-frames", type=_positive, metavar="N", help=f"frames in the sweep (default: {Evaluation.sweep_frames})")
    add("--paper-counting", action="store_true", help="count ordered pairs, and each image against itself")
    importing.add_argument("--replace", action="store_true", help="replace a person's work too")
    importing.add_argument("--accept", action="store_true", help="accept the imported frames as ground truth")
    return parser
