"""Runs both papers' experiments on a collection."""

import platform
from dataclasses import asdict, dataclass
from importlib.metadata import version
from os import PathLike
from pathlib import Path

from iris_core.errors import UserError
from iris_core.evaluation.matching import add_matching, check_size
from iris_core.evaluation.occlusion import accepted_truth, add_masks, add_sweep, folder_truth
from iris_core.evaluation.report import Report
from iris_core.model.labels import ANY_OCCLUDER, Label, label_names
from iris_core.pool import worker_count
from iris_core.progress import Progress, silently
from iris_core.project.collection import Collection
from iris_core.workflows.batch import analyse_all


@dataclass(frozen=True)
class Evaluation:
    """What to evaluate."""

    group_size: int = 5
    paper_counting: bool = False
    truth: str | PathLike[str] | None = None  # a folder of masks; without it, the accepted frames are the truth
    masks: str | PathLike[str] | None = None  # a second folder, to score in place of the proposals
    polarity: str | None = None
    occluders: Label = ANY_OCCLUDER
    clustering_sweep: bool = False
    sweep_frames: int = 110  # as in the paper


def evaluate(
    collection: Collection,
    options: Evaluation | None = None,
    *,
    workers: int | None = None,
    progress: Progress = silently,
) -> Report:
    options = options or Evaluation()
    if options.group_size < 1 or options.sweep_frames < 1:
        raise UserError("The group size and the number of frames to sweep must be at least 1.")
    check_size(collection)
    collection.verify(progress)
    truth, other = (
        folder_truth(collection, Path(folder).absolute(), options.polarity, progress) if folder else None
        for folder in (options.truth, options.masks)
    )
    analyse_all(collection, workers=workers, progress=progress)
    truth = truth or accepted_truth(collection, progress)
    report = Report(figures={"clustering": []})
    add_matching(
        report,
        collection,
        group_size=options.group_size,
        paper_counting=options.paper_counting,
        threads=worker_count(workers),
        progress=progress,
    )
    add_masks(report, collection, truth, other, options.occluders, progress)
    if options.clustering_sweep:
        add_sweep(report, collection, truth, options.sweep_frames, worker_count(workers), progress)

    report.figures["warnings"] = report.warnings
    # Reports get passed around, so they name files without the folders above them.
    files = {"truth": options.truth, "masks": options.masks}
    files |= {"distances": collection.settings.distances_file, "quality": collection.settings.quality_file}
    report.figures["settings"] = (
        asdict(options)
        | {name: Path(path).name if path else None for name, path in files.items()}
        | {
            "occluders": label_names(options.occluders),
            "model": collection.method.name,
            "matcher": f"{collection.matcher.name} {collection.matcher.version}",
            "collection": collection.folder.name,
        }
    )
    packages = ("iris-gui", "numpy", "opencv-python-headless", "scipy", "numba", "onnxruntime")
    report.figures["versions"] = {"python": platform.python_version()} | {name: version(name) for name in packages}
    return report
