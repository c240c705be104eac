import pickle
import time
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from iris_core import share_out
from iris_core.cli.main import main
from iris_core.errors import CancelledError, UserError
from iris_core.methods.segmentation.classifier import PixelClassifier
from iris_core.methods.segmentation.crop import Crop
from iris_core.methods.segmentation.inputs import detail_channels
from iris_core.methods.segmentation.networks import (
    PACKAGED,
    load_networks,
    padded,
    read_arrays,
    read_weights,
    weights_bytes,
)
from iris_core.methods.segmentation.occlusion import DetailView, usual_greys
from iris_core.methods.segmentation.proposal import Method, propose
from iris_core.methods.segmentation.tuning import tune
from iris_core.model.labels import Label
from iris_core.pool import in_a_worker
from iris_core.progress import silently
from iris_core.project.collection import Collection
from iris_core.project.tuned import keep_networks
from iris_core.workflows import learning, review
from iris_core.workflows.learnt import Learnt, adopt, load_learnt
from tests.eyes import iou, render, save, truth_of
from training.storage import DETAIL_WEIGHTS

needs_torch = pytest.mark.skipif(not tune.can_tune(), reason="the extra `learn` is not installed")


def accept_eyes(folder, camera=np.asarray, kept=Label.LID, eyes=4, **state):
    for eye in range(eyes):
        for frame in range(2):
            save(folder / f"eye{eye}" / f"{frame}.png", camera(render(eye, frame).pixels))
    with Collection(folder) as collection:
        for image, frame in collection.frames.items():
            eye = render(int(image[3]), int(image[5]))
            truth = truth_of(replace(eye, flags=eye.flags & int(kept)))
            collection.apply(review.freeze(collection, frame, truth, "accept", review="accepted", **state))
    return folder


def method_name(folder):
    with Collection(folder, read_only=True) as collection:
        return collection.method.name


@pytest.fixture
def without_torch(monkeypatch):
    monkeypatch.setattr(learning, "can_tune", lambda: False)


def test_labelling_is_learnt_passed_on_and_undone(tmp_path, capsys, without_torch):
    first, second, file = accept_eyes(tmp_path / "first"), tmp_path / "second", tmp_path / "lab.npz"
    save(second / "a.png", render(9).pixels)
    packaged = method_name(first)
    assert main(["learn", str(first)]) == 0
    assert "[learn]" in capsys.readouterr().out
    assert main(["learn", str(first), "--save", str(file)]) == main(["learn", str(second), "--load", str(file)]) == 0
    assert method_name(second) == method_name(first) != packaged
    assert main(["learn", str(second), "--undo"]) == 0
    assert method_name(second) == packaged
    assert main(["learn", str(second), "--undo"]) == 1


def test_masks_that_nobody_saw_teach_nothing(tmp_path):
    with Collection(accept_eyes(tmp_path, unseen=True)) as collection, pytest.raises(UserError, match="do not count"):
        learning.learn_from_accepted(collection)


def test_a_higher_mean_does_not_excuse_a_new_gross_failure():
    assert learning.Score(0.9, 1).beats(learning.Score(0.8, 1))
    assert not learning.Score(0.9, 2).beats(learning.Score(0.8, 1))


def test_networks_that_do_worse_are_not_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(learning, "can_tune", lambda: True)
    monkeypatch.setattr(learning, "tuned_weights", lambda weights, *_: {key: 0 * weights[key] for key in weights})
    with Collection(accept_eyes(tmp_path)) as collection:
        assert not learning.learn_from_accepted(collection).learnt.networks
        assert not (collection.project / "networks").exists()


@pytest.mark.parametrize(
    "write",
    [
        lambda path: path.write_bytes(pickle.dumps({"shape.head.bias": 1})),
        lambda path: np.savez(path, **{"shape.head.bias": np.array([{}], object)}),
        lambda path: np.savez(path, **{"shape.head.bias": np.zeros(5)}),
        lambda path: np.savez(path, **{"classifier.hidden": np.zeros((3, 3))}),
        lambda path: np.savez(path, distances=np.zeros((3, 3))),
        lambda path: np.savez_compressed(path, large=np.zeros(30_000_000, np.uint8)),
        lambda path: path.write_bytes(weights_bytes({key: np.nan * own for key, own in read_weights().items()})),
        lambda path: path.write_bytes(weights_bytes(read_weights())[:99_999]),
        lambda path: None,
    ],
)
def test_other_files_are_refused(tmp_path, write):
    save(tmp_path / "eyes" / "a.png", render(0).pixels)
    write(tmp_path / "file.npz")
    with Collection(tmp_path / "eyes") as collection, pytest.raises(UserError):
        load_learnt(collection, tmp_path / "file.npz")


@pytest.mark.parametrize("text", ["[]", "[[1], [2], [3], [4]]", "7", '{"a": 1}', "[{}, {}, {}, {}]", "["])
def test_other_classifiers_are_refused(text):
    with pytest.raises(ValueError):
        PixelClassifier.from_json(text)


def test_project_opens_without_its_tuned_networks(tmp_path):
    save(tmp_path / "a.png", render(0).pixels)
    packaged = method_name(tmp_path)
    with Collection(tmp_path) as collection:
        adopt(collection, Learnt(networks=keep_networks(collection.project, weights_bytes(read_weights()))))
        assert collection.method.name != packaged
        collection.method.networks.write_bytes(b"cut short")
    with Collection(tmp_path) as collection:
        assert collection.method.name == packaged
        assert any("tuned networks" in notice for notice in collection.notices)


def test_a_share_proposes_as_its_project_does(collection, tmp_path):
    weights = {key: 1.01 * array for key, array in read_weights().items()}
    adopt(collection, Learnt(networks=keep_networks(collection.project, weights_bytes(weights))))
    (share,) = share_out(collection, tmp_path / "shares", ["first"])
    with Collection(collection.folder, share) as theirs:
        assert theirs.method.name == collection.method.name
        assert theirs.method.name.startswith("tuned-")


@needs_torch
def test_tuning_rescues_a_failing_camera(tmp_path, monkeypatch):
    monkeypatch.setattr(tune, "EFFORT", {"locator": (70, 60), "shape": (90, 60)})
    first, second, file = accept_eyes(tmp_path / "first", np.invert, eyes=6), tmp_path / "second", tmp_path / "lab.npz"
    eye = render(9)
    save(second / "a.png", ~eye.pixels)
    before = propose(~eye.pixels).annotation
    for arguments in ([first], [first, "--save", file], [second, "--load", file]):
        assert main(["learn", *map(str, arguments)]) == 0
    assert method_name(second) == method_name(first)
    with Collection(second) as collection:
        after = collection.annotation(collection.frames["a.png"])
    truth = truth_of(eye).iris_mask(Label.LID)
    assert iou(before.iris_mask(), truth) < 0.8 < 0.9 < iou(after.iris_mask(), truth)


@needs_torch
def test_cancelled_tuning_leaves_nothing(tmp_path):
    def cancel(stage, done, total):
        if stage.startswith("Tuning"):
            raise CancelledError

    with Collection(accept_eyes(tmp_path)) as collection:
        with pytest.raises(CancelledError):
            learning.learn_from_accepted(collection, cancel)
        assert not (collection.project / "networks").exists()


@needs_torch
@pytest.mark.parametrize("name", ["locator", "shape"])
def test_training_and_inference_run_the_same_network(name):
    import torch

    from iris_core.methods.segmentation.tuning.unet import build

    network = build(name, read_weights())
    channels = np.random.default_rng(0).standard_normal((network.stem.in_channels, 64, 96), np.float32)
    expected = network(torch.from_numpy(channels)[None])[0].detach().numpy()
    assert load_networks(PACKAGED).run(name, channels) == pytest.approx(expected, abs=1e-2)


@needs_torch
def test_detail_network_in_integers_marks_what_it_was_trained_to():
    import torch

    from iris_core.methods.segmentation.tuning.unet import build

    eye, networks = render(23, scale=1), load_networks()
    crop = Crop.around(eye.pixels, eye.ring.limbus, networks)
    box = eye.ring.limbus.box(eye.flags.shape)
    view = DetailView.of(eye.pixels, box, eye.ring, crop, usual_greys(eye.pixels, eye.ring, crop))
    channels = detail_channels(padded(view.grey, "detail"), padded(view.guide, "detail"))
    exact = build("detail", read_arrays(DETAIL_WEIGHTS))(torch.from_numpy(channels)[None])[0].detach().numpy()
    assert iou(view.logits(networks) > 0, exact[:, : len(view.grey), : view.grey.shape[1]] > 0) > 0.95


def test_packaged_networks_propose_in_integers_what_they_do_in_floats():
    pixels = render(23, scale=1).pixels
    masks = (propose(pixels, method).annotation.iris_mask() for method in (Method(), Method(networks=PACKAGED)))
    assert iou(*masks) > 0.985


def count_up(limit, progress):
    for done in range(limit):
        progress("Counting", done, limit)
        time.sleep(0.01)
    return limit


def test_a_worker_reports_and_is_free_again_after_a_cancel():
    def cancel(stage, done, total):
        assert (stage, total) == ("Counting", 10**6)
        raise CancelledError

    with pytest.raises(CancelledError):
        in_a_worker(partial(count_up, 10**6), cancel)
    assert in_a_worker(partial(count_up, 3), silently) == 3
