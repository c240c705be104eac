import os
import subprocess
import sys
from importlib.resources import files

import cv2
import numpy as np
import pytest

from iris_core import analyse, distance
from iris_core.methods.quality import measure
from iris_core.methods.segmentation.crop import PUPIL, Crop
from iris_core.methods.segmentation.networks import load_networks
from iris_core.methods.segmentation.occlusion import DetailView, gather_evidence
from iris_core.methods.segmentation.proposal import propose
from iris_core.model.geometry import Boundary, Ring, pixel_grid, whole_box
from iris_core.model.labels import Label
from iris_core.model.problems import Problem
from iris_core.synthetic.eye import Eye, Shot
from tests.eyes import iou, render

HARD = {
    "ordinary": {},
    "dark and vignetted": {"exposure": 0.3, "vignette": 1.5},
    "blurred": {"blur": 3},
    "half closed": {"openness": 0.62},
    "off axis": {"gaze": (0.7, 0.15)},
    "partly out of frame": {"centre": (45, 150)},
    "radius 30": {"radius": 30},
    "radius 400": {"radius": 400, "size": (1200, 1600), "centre": (800, 600), "blur": 2},
    "colour": {"colour": True},
    "large reflections": {"glints": ((0.5, 0.3, 0.2), (-0.5, 0.2, 0.12))},
}


@pytest.mark.parametrize("case", HARD)
def test_finds_the_iris(case):
    eye = render(31, **HARD[case])
    found = analyse(eye.pixels).annotation
    assert found.ring.pupil.separation(eye.ring.pupil) < 0.05 * eye.ring.limbus.r
    assert found.ring.limbus.separation(eye.ring.limbus) < 0.12 * eye.ring.limbus.r
    assert iou(found.iris_mask(), eye.visible_iris) > 0.8


def test_ordinary_eye_has_no_problem():
    assert [propose(render(31, colour=colour).pixels).problems for colour in (False, True)] == [(), ()]


def test_two_eyes_are_named():
    found = propose(np.hstack([render(31).pixels, render(32).pixels]))
    assert found.problems == (Problem.SECOND_EYE,)


def test_unseen_pupil_is_a_guess_within_a_found_limbus():
    eye = render(31, colour=True)
    disc = eye.ring.limbus.reach(*pixel_grid(whole_box(eye.flags.shape))) < 1
    pixels = eye.pixels.copy()
    pixels[disc & (eye.flags == 0)] = (30, 22, 20)
    found = propose(pixels)
    assert found.problems == (Problem.PUPIL_GUESSED,)
    assert found.annotation.ring.limbus.separation(eye.ring.limbus) < 0.12 * eye.ring.limbus.r


@pytest.mark.parametrize("strength", [30, 60])
def test_soft_reflection_is_masked(strength):
    eye = render(23, scale=1)
    x, y = pixel_grid(whole_box(eye.flags.shape))
    centre_x, centre_y = eye.ring.to_image(3.8, 0.5)
    patch = 0.5 ** (((x - centre_x) ** 2 + (y - centre_y) ** 2) / 15**2)
    flags = propose(np.clip(eye.pixels + strength * patch, 0, 255).astype(np.uint8)).annotation.flags()
    assert (flags[patch > 0.5] & int(Label.GLINT) > 0).mean() > 0.8


@pytest.mark.parametrize("eye", [31, 32, 33])
def test_pupil_under_a_lid_is_no_taller_than_it_is(eye):
    shot = render(eye, scale=1, openness=0.55, dilation=0.5)
    found = propose(shot.pixels).annotation.ring.pupil
    assert found.stretch == pytest.approx(shot.ring.pupil.stretch, abs=0.02)


def test_mirrored_and_moved_views_agree_on_where_things_are():
    eye, networks = render(31), load_networks()
    plain = Crop.around(eye.pixels, eye.ring.limbus, networks)
    other = Crop.around(eye.pixels, eye.ring.limbus.moved(5, -4, 4), networks, mirrored=True)
    nothing = Crop(plain.guess, np.zeros_like(plain.logits))
    assert iou(nothing.averaged_with(other).logits[PUPIL] > 0, plain.logits[PUPIL] > 0) > 0.95


@pytest.mark.parametrize("eye", [33, 34, 35])
def test_the_lit_side_of_an_iris_is_no_reflection(eye):
    shot = render(eye, scale=1, vignette=2.0, centre=(230, 200))
    flags = propose(shot.pixels).annotation.flags()
    assert (flags[shot.visible_iris] & int(Label.GLINT) > 0).mean() < 0.02


def test_gaze_does_not_look_like_blur():
    def edge_width(stretch):
        ring = Ring(*(Boundary(150, 150, r / (1 - stretch), stretch) for r in (40, 100)))
        grey = np.where(ring.pupil.reach(*pixel_grid(whole_box((300, 300)))) < 1, 20, 120).astype(np.uint8)
        return measure(cv2.GaussianBlur(grey, (0, 0), 1.5), np.zeros_like(grey), ring).edge_width

    assert edge_width(-0.3) == pytest.approx(edge_width(0), rel=0.1)


def test_runtime_reports_to_nobody(tmp_path):
    script = "import iris_core, numpy; iris_core.analyse(numpy.zeros((99, 99), 'u1'))"
    environment = {key: value for key, value in os.environ.items() if not key.startswith(("ORT_", "XDG_"))}
    check = "; import os; assert os.environ['ORT_DISABLE_TELEMETRY'] == '1'"
    subprocess.run([sys.executable, "-c", script + check], env=environment | {"HOME": str(tmp_path)}, check=True)
    assert not list(tmp_path.iterdir())  # with telemetry it would keep a device id here


def test_interlacing():
    eye = render(31)
    combed = eye.pixels.copy()
    combed[::2] = np.roll(combed[::2], 3, 1)
    assert iou(analyse(combed).annotation.iris_mask(), eye.visible_iris) > 0.88


@pytest.mark.parametrize(
    "picture",
    [
        lambda: render(31, openness=0).pixels,
        lambda: render(32, openness=0).pixels,
        lambda: np.zeros((480, 640), np.uint8),
        lambda: np.zeros((1, 1), np.uint8),
        lambda: np.full((3, 5000), 200, np.uint8),
        lambda: np.random.default_rng(0).integers(0, 256, (240, 320), np.uint8),
        lambda: cv2.putText(np.full((240, 320), 220, np.uint8), "Do 08", (20, 150), 0, 3, 0, 6),
    ],
)
def test_no_eye_gets_no_circles(picture):
    found = analyse(picture())
    assert (found.annotation.ring, found.template) == (None, None)
    assert "no iris" in found.failure


def test_one_pixel_lash_is_masked_and_furrows_are_not():
    eye = render(23, scale=1, lash_density=0)
    x, y, r = (round(value) for value in (eye.ring.limbus.x, eye.ring.limbus.y, eye.ring.limbus.r))
    lash = cv2.line(np.zeros_like(eye.pixels), (x + 45, y - r), (x + 70, y + 10), 1) > 0
    flags = analyse(np.where(lash, eye.pixels // 3, eye.pixels)).annotation.flags()
    assert (flags[lash & eye.visible_iris] > 0).mean() > 0.9
    assert (flags[y + 15 :][eye.visible_iris[y + 15 :]] & int(Label.LASH) > 0).mean() < 0.005
    assert (flags[(eye.flags == Label.GLINT) & eye.ring.mask(flags.shape)] & int(Label.GLINT) > 0).mean() > 0.9


def test_pale_hair_is_masked():
    eye = render(23, scale=1, lash_density=0)
    x, y, r = (round(value) for value in (eye.ring.limbus.x, eye.ring.limbus.y, eye.ring.limbus.r))
    hair = cv2.line(np.zeros_like(eye.pixels), (x + 45, y - r), (x + 70, y + 10), 1) > 0
    flags = analyse(np.where(hair, cv2.convertScaleAbs(eye.pixels, alpha=1.5), eye.pixels)).annotation.flags()
    assert (flags[hair & eye.visible_iris] > 0).mean() > 0.8


@pytest.mark.parametrize(("odds", "is_lash"), [(1.5, False), (5.0, True)])
def test_speck_beside_a_lash_is_masked_only_if_the_network_is_sure(odds, is_lash, monkeypatch):
    def logits(view, networks):
        found = np.full((3, *view.grey.shape), -10, np.float32)
        middle = found.shape[2] // 2
        found[0, :40, middle : middle + 3] = 5
        found[0, 36:40, middle + 6 : middle + 9] = odds
        return found

    monkeypatch.setattr(DetailView, "logits", logits)
    eye = render(23, scale=1, lash_density=0)
    lashes = gather_evidence(eye.pixels, eye.ring).lash > 0
    assert cv2.connectedComponents(lashes.view(np.uint8))[0] - 1 == 1 + is_lash


def test_lash_is_followed_across_the_pupil():
    eye = render(23, scale=1, lash_density=0)
    x, y, r = (round(value) for value in (eye.ring.pupil.x, eye.ring.pupil.y, eye.ring.limbus.r))
    lash = cv2.line(np.zeros_like(eye.pixels), (x - 10, y - r), (x + 8, y + 80), 1, 2) > 0
    flags = analyse(np.where(lash & eye.visible_iris, eye.pixels // 2, eye.pixels)).annotation.flags()
    assert (flags[y:][(lash & eye.visible_iris)[y:]] > 0).mean() > 0.7


@pytest.mark.parametrize("change", [{"rotation": 0.3}, {"dilation": 0.55}, {"radius": 90}, {"exposure": 0.5}])
def test_one_eye_matches_itself_and_no_other(change):
    first, same, other = (analyse(eye.pixels).template for eye in (render(1), render(1, 1, **change), render(2)))
    assert distance(first, same) < 0.3 < 0.4 < distance(first, other)


def test_measures_follow_their_formulas():
    ring = Ring(Boundary(103, 104, 20), Boundary(100, 100, 80))
    grey = np.full((200, 204), 200, np.uint8)
    cv2.circle(grey, (100, 100), 80, 100, -1)
    cv2.circle(grey, (103, 104), 20, 20, -1)
    flags = np.zeros_like(grey)
    flags[:60] = Label.LID
    found, inside = measure(grey, flags, ring), ring.mask(grey.shape)
    shares = np.unique(grey, return_counts=True)[1] / grey.size
    assert found.usable_area == pytest.approx(100 * inside[60:].sum() / inside.sum(), abs=1)
    assert found.iris_sclera_contrast == pytest.approx(100 * 100 / 260)
    assert found.iris_pupil_contrast == pytest.approx(100 * 2 / 2.75)
    assert found.grey_utilisation == pytest.approx(-(shares * np.log2(shares)).sum(), abs=1e-4)
    assert (found.dilation, found.concentricity) == pytest.approx((25, 93.75))
    assert found.margin == pytest.approx(100 * 20.5 / 48)
    assert found.pupil_circularity > 98


def test_quality_falls_with_blur_and_with_occlusion():
    good, blurred, covered = (analyse(render(1, **c).pixels).quality for c in ({}, {"blur": 3}, {"openness": 0.6}))
    assert max(blurred, covered) < 0.8 * good


def test_renderer_is_seeded():
    shot = Shot((90, 120), (60, 45), 20)
    assert np.array_equal(Eye(1).render(shot).pixels, Eye(1).render(shot).pixels)
    assert not np.array_equal(Eye(1).render(shot).pixels, Eye(2).render(shot).pixels)


def test_weights_are_small_and_the_backend_loads_no_qt():
    assert (
        sum(len(file.read_bytes()) for file in (files("iris_core.methods.segmentation") / "weights").iterdir()) < 10e6
    )
    script = (
        "import iris_core, pkgutil, sys\n"
        "for module in pkgutil.walk_packages(iris_core.__path__, 'iris_core.'):\n"
        "    if not module.name.endswith(('tuning.unet', 'tuning.fitting')): __import__(module.name)\n"
        "print({'PySide6', 'pyqtgraph', 'torch', 'onnxruntime'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
