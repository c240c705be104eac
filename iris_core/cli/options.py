"""The options that several commands share."""

import argparse
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from iris_core.errors import UserError
from iris_core.formats.manifest import read_manifest
from iris_core.methods.clustering.features import FEATURES
from iris_core.methods.clustering.method import DISTANCES, Clustering
from iris_core.methods.matching.matchers import DEFAULT_MATCHER, MATCHERS
from iris_core.model.labels import ANY_OCCLUDER, OCCLUDERS, Label, label_name
from iris_core.project.collection import Collection


def words(text: str) -> tuple[str, ...]:
    return tuple(text.lower().replace(",", " ").split())


def _occluders(text: str) -> Label:
    labels = {label_name(label): label for label in OCCLUDERS} | {"none": Label(0)}
    if unknown := set(words(text)) - set(labels):
        raise argparse.ArgumentTypeError(f"unknown class {unknown.pop()!r}: choose from {', '.join(labels)}")
    return Label(sum(labels[word] for word in set(words(text))))


def _weights(text: str) -> tuple[float, ...]:
    given = {name: float(weight or 1) for name, _, weight in (word.partition("=") for word in words(text))}
    if unknown := set(given) - set(FEATURES):
        raise argparse.ArgumentTypeError(f"unknown feature {unknown.pop()!r}: choose from {', '.join(FEATURES)}")
    return tuple(given.get(name, 0.0) for name in FEATURES)


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("must be a whole number, at least 1")
    return int(text)


def add_proposal_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--workers", type=positive, metavar="N", help="processes (default: all cores)")
    parser.add_argument(
        "--matcher",
        metavar="NAME",
        help=f"{', '.join(MATCHERS)}, or yours as module:object (default: the project's, at first {DEFAULT_MATCHER})",
    )
    group = parser.add_argument_group("proposals")
    group.add_argument("--segmenter", metavar="MODULE:FUNCTION", help="your own, or an installed one's name")
    group.add_argument("--method", choices=("network", "clustering"), help="how occlusion is proposed")
    group.add_argument("--algorithm", choices=DISTANCES, help="default: k-medoids")
    group.add_argument("--distance", choices=DISTANCES["k-medoids"], metavar="NAME", help="%(choices)s")
    group.add_argument("--k", "-k", type=int, help="clusters, 2 to 8 (default: 3)")
    group.add_argument("--features", dest="weights", type=_weights, metavar="NAME[=WEIGHT],…", help=", ".join(FEATURES))
    group.add_argument("--seed", type=int)


def add_grouping_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--pattern", help="how file names tell eyes apart, such as {subject}_{side}_*")
    add("--manifest", type=Path, metavar="CSV", help="a table of each image's eye")
    add(
        "--by-iris",
        action=argparse.BooleanOptionalAction,
        help="group by iris where names say nothing or are contradicted (default: yes)",
    )


def add_choice_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--occluders",
        type=_occluders,
        default=ANY_OCCLUDER,
        metavar="lid,lash,glint,other",
        help="classes to cut out",
    )
    add("--group-size", type=positive, metavar="N", help="choose one frame from each N in a row")
    add_grouping_options(parser)
    add(
        "--distances",
        dest="distances_file",
        type=Path,
        metavar="FILE",
        help="your own matcher's scores: a matrix (.npz) or a list of pairs (.csv)",
    )
    add("--quality", dest="quality_file", type=Path, metavar="CSV", help="your own quality scores")


def settings_of(options: argparse.Namespace, collection: Collection) -> dict[str, Any]:
    """What the flags change. The project's own settings hold for the rest."""
    flags = {name: value for name, value in vars(options).items() if value is not None}
    settings: dict[str, Any] = {
        name: flags[name] for name in ("strategy", "segmenter", "matcher", "pattern", "by_iris") if name in flags
    }
    settings |= {name: str(flags[name].absolute()) for name in ("distances_file", "quality_file") if name in flags}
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
        settings |= {"clustering": None, "habits": "", "networks": ""}
    return settings
