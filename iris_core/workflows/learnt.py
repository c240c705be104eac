"""What a project has learnt: adopting it, undoing that, and passing it on as a file of plain arrays."""

from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path

from iris_core.errors import UserError
from iris_core.formats.drafts import write_whole
from iris_core.methods.segmentation.classifier import PixelClassifier
from iris_core.methods.segmentation.networks import checked_networks, read_arrays, read_weights, weights_bytes
from iris_core.project.collection import Collection
from iris_core.project.tuned import keep_networks

_EARLIER = "before_learning"  # the stored settings that each adoption replaced, oldest first
_UNDO_DEPTH = 10


@dataclass(frozen=True)
class Learnt:
    """The settings of these names. With neither, the packaged networks propose alone."""

    habits: str = ""
    networks: str = ""


def adopt(collection: Collection, learnt: Learnt) -> None:
    """Propose by `learnt` from now on, and not by clustering. Edited and accepted frames stay as they are."""
    wanted = asdict(learnt) | {"clustering": None}
    earlier = {name: getattr(collection.settings, name) for name in wanted}
    if wanted != earlier:
        collection.configure(**wanted)
        collection.remember(_EARLIER, [*collection.recall(_EARLIER, []), earlier][-_UNDO_DEPTH:])


def undo_learning(collection: Collection) -> None:
    """Go back to the method before the last `adopt`."""
    earlier = collection.recall(_EARLIER, [])
    if not earlier:
        raise UserError("There is no learning to undo.")
    collection.configure(**earlier[-1])
    collection.remember(_EARLIER, earlier[:-1])


def save_learnt(collection: Collection, path: str | PathLike[str]) -> None:
    """Write the tuned networks and the classifier as one NumPy `.npz` file."""
    method = collection.method
    if not (method.networks or method.classifier):
        raise UserError("This project has learnt nothing yet.")
    if Path(path).suffix != ".npz":
        raise UserError(f"The file's name must end in .npz, and {path} does not.")
    weights = read_weights(method.networks) if method.networks else {}
    write_whole(Path(path), weights_bytes(weights, exact=method.classifier.to_arrays() if method.classifier else {}))


def load_learnt(collection: Collection, path: str | PathLike[str]) -> Learnt:
    """Read what `save_learnt` wrote, for `adopt`."""
    collection.store.require_writable()
    arrays = read_arrays(Path(path))
    classifier, weights = PixelClassifier.from_arrays(arrays), checked_networks(arrays, Path(path))
    if not (classifier or weights):
        raise UserError(f"{path} holds nothing that Iris GUI has learnt.")
    networks = keep_networks(collection.project, weights_bytes(weights)) if weights else ""
    return Learnt(classifier.to_json() if classifier else "", networks)
