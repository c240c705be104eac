"""A researcher's own segmenter, and the protocol that ours follow too."""

import sys
from importlib import metadata

import numpy as np
import pytest

from iris_core import Collection, UserError, analyse, merge
from iris_core.cli.main import main
from iris_core.methods import plugins
from iris_core.methods.clustering.method import Clustering
from iris_core.methods.segmentation.proposal import Method
from iris_core.methods.segmentation.segmenters import OwnMethod, proposal_by
from iris_core.model.annotation import Annotation
from iris_core.model.problems import Problem
from iris_core.workflows import review
from tests.eyes import iou, load, render, rows_of, save

EXAMPLE = "examples.own_segmenter:ring_around_the_pupil"
THEIRS = """
import numpy as np
from examples.own_segmenter import ring_around_the_pupil

def mask_alone(picture):
    if picture[0, 0].all() and picture[0, 0].min() == 255:
        raise RuntimeError("out of memory")
    mask = ring_around_the_pupil(picture)[0]
    mask[:9, :9] = True
    picture[:] = 0
    return mask

def white(picture):
    return mask_alone(picture) * np.uint8(255)

nothing = lambda picture: None
small = lambda picture: np.ones((4, 4), bool)
odds = lambda picture: np.full(picture.shape[:2], 0.3)
swapped = lambda picture: (np.ones(picture.shape[:2], bool), (9, 9, 50), (9, 9, 5))
nowhere = lambda picture: (np.ones(picture.shape[:2], bool), (np.nan, 9, 5), (9, 9, 50))
"""


@pytest.fixture(autouse=True)
def theirs(tmp_path, monkeypatch):
    (tmp_path / "theirs.py").write_text(THEIRS)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("theirs", None)
    plugins.load.cache_clear()
    plugins.fingerprint.cache_clear()


@pytest.mark.parametrize("colour", [False, True])
@pytest.mark.parametrize("name", ["network", "clustering", EXAMPLE, "theirs:mask_alone", "theirs:white"])
def test_every_segmenter_keeps_the_contract(name, colour):
    built_in = {"network": Method(), "clustering": Method(Clustering(k=2))}
    method = built_in.get(name) or OwnMethod(segmenter=name)
    eye = render(0)
    pixels = np.dstack([eye.pixels, eye.pixels // 2, eye.pixels // 3]) if colour else eye.pixels.copy()
    before = pixels.copy()
    annotation = proposal_by(method, pixels).annotation
    assert np.array_equal(pixels, before)
    assert annotation == proposal_by(method, pixels).annotation
    assert annotation == Annotation.from_json(annotation.to_json(), annotation.blob)
    assert (annotation.model, annotation.mask_origin, annotation.ring.is_valid) == (method.name, "model", True)
    assert iou(annotation.iris_mask(), eye.visible_iris) > 0.35


def test_its_mask_is_the_proposal_and_a_failure_is_the_frames(folder, tmp_path):
    import theirs

    pixels = render(0, 7).pixels.copy()
    pixels[0, 0] = 255
    save(folder / "a/7.png", pixels)
    assert (
        main(["export", str(folder), str(tmp_path / "out"), "--segmenter", "theirs:mask_alone", "--workers", "1"]) == 0
    )
    rows = rows_of(tmp_path / "out")
    assert rows["a/7.png"]["problem"] == "the segmenter failed: RuntimeError: out of memory"
    for image in ("a/1.png", "c/6.png"):
        assert np.array_equal(load(tmp_path / "out" / rows[image]["mask"]) > 0, theirs.mask_alone(load(folder / image)))
        assert rows[image]["model"].startswith("theirs:mask_alone")


@pytest.mark.parametrize("name", ["nothing", "small", "odds", "swapped", "nowhere"])
def test_a_broken_contract_is_named(name):
    found = analyse(render(0).pixels, segmenter=f"theirs:{name}")
    assert [finding.problem for finding in found.findings] == [Problem.SEGMENTER_FAILED]


@pytest.mark.parametrize("name", ["absent:function", "theirs:absent", "theirs:np", "unknown"])
def test_what_cannot_be_loaded_is_refused(collection, name):
    with pytest.raises(UserError, match="segmenter"):
        collection.configure(segmenter=name)
    assert collection.settings.segmenter == "network"


def test_an_installed_package_can_offer_one(monkeypatch):
    point = metadata.EntryPoint("offered", "theirs:mask_alone", "iris_gui.segmenters")
    monkeypatch.setattr(metadata, "entry_points", lambda group: [point] if group == point.group else [])
    assert analyse(render(0).pixels, segmenter="offered").annotation.iris_mask()[0, 0]


def test_it_holds_for_the_run_and_no_project_can_name_it(folder, tmp_path):
    with Collection(folder) as collection:
        collection.configure(segmenter="theirs:mask_alone", matcher="examples.own_matcher:correlation")
        collection.rescan()
        assert (collection.settings.segmenter, collection.settings.matcher[:8]) == ("theirs:mask_alone", "examples")
        collection.apply(review.accept(collection, collection.frames["a/1.png"]))
        assert collection.recall("segmenter") is None
        collection.remember("segmenter", "theirs:mask_alone")
    del sys.modules["theirs"]
    plugins.load.cache_clear()
    with Collection(folder) as collection, Collection(folder, tmp_path / "other") as other:
        collection.verdicts(collection.sequences[0])
        merge(other, collection.project)
        assert other.annotation(other.frames["a/1.png"]).iris_mask()[0, 0]
    assert "theirs" not in sys.modules


def test_in_the_window(user, folder):
    user.open(folder).choose("Segmenter…")
    user.dialog().name.setEditText("theirs:mask_alone")
    user.push("Apply")
    user.settle()
    assert user.annotation.iris_mask()[0, 0]


def test_an_analysis_shows_itself_in_a_notebook(tmp_path):
    found = analyse(render(0).pixels)
    (tmp_path / "shown.png").write_bytes(found._repr_png_())
    shown = load(tmp_path / "shown.png")
    assert shown.shape == (*found.annotation.size, 3)
    assert np.array_equal(shown[:20, :, 0], render(0).pixels[:20])
    assert np.ptp(shown, axis=2).max() > 100
    assert len(repr(found)) < 200
