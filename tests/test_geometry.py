import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from iris_core.model.annotation import Annotation, Layer
from iris_core.model.fitting import boundary_through, circle_through, ellipse_through, fit_boundary, with_swell
from iris_core.model.geometry import ALL_ROUND, Boundary, Ring, rewrap, unwrap, unwrap_flags
from iris_core.model.raster import Raster


@st.composite
def rings(draw):
    def between(low, high):
        return draw(st.floats(low, high))

    limbus = Boundary(between(-50, 700), between(-50, 500), between(30, 400), between(-0.1, 0.1), between(-0.1, 0.1))
    x, y = (centre + between(-0.1, 0.1) * limbus.r for centre in (limbus.x, limbus.y))
    return Ring(Boundary(x, y, between(0.15, 0.6) * limbus.r, between(-0.05, 0.05)), limbus)


@given(rings(), st.floats(0, 6.28), st.floats(0, 1))
def test_polar_map_inverts_the_rubber_sheet(ring, angle, depth):
    found_angle, found_depth = ring.to_polar(*ring.to_image(np.array([angle]), np.array([depth])))
    assert abs(np.exp(1j * found_angle[0]) - np.exp(1j * angle)) < 2e-3
    assert found_depth[0] == pytest.approx(depth, abs=1e-3)


@given(rings())
def test_fit_recovers_a_boundary_from_half_its_rim(ring):
    x, y = ring.limbus.points(np.linspace(0, 2 * np.pi, 40)[np.r_[0:10, 20:30]])
    assert fit_boundary(x, y, stiffness=1e-7).separation(ring.limbus) < 0.005 * ring.limbus.r


@pytest.mark.parametrize("shape", [(0, -0.09375), (0.3, 0.2)])
def test_fit_converges_on_a_flat_boundary(shape):
    boundary = Boundary(100, 100, 30, *shape)
    x, y = boundary.points(np.linspace(0, 2 * np.pi, 40)[np.r_[0:10, 20:30]])
    assert fit_boundary(x, y, stiffness=1e-7).rim() == pytest.approx(boundary.rim(), abs=0.02)


def test_unwrap_starts_at_three_oclock_and_runs_anticlockwise_from_the_pupil():
    ring = Ring(Boundary(100, 100, 20), Boundary(100, 100, 84))
    grey = np.zeros((200, 200), np.uint8)
    grey[69:72, 99:102] = 255
    rows, columns = np.nonzero(unwrap(grey, ring) > 200)
    assert (rows.mean(), columns.mean()) == pytest.approx((9.5, 128), abs=0.1)


def test_rewrap_undoes_unwrap():
    ring = Ring(Boundary(98, 103, 25), Boundary(100, 100, 70, 0.05))
    flags = np.zeros((200, 200), np.uint8)
    flags[:70] = 4
    assert (rewrap(unwrap_flags(flags, ring), ring, flags.shape) != flags * ring.mask(flags.shape)).sum() < 10


def test_three_points():
    assert circle_through([(0, 5), (5, 0), (-3, -4)]).separation(Boundary(0, 0, 5)) < 1e-3
    assert circle_through([(0, 0), (1, 1), (2, 2)]) is None


def wavy(boundary, depth=0.08):
    return with_swell(boundary, 1 + depth * np.cos(3 * ALL_ROUND) + depth / 2 * np.sin(5 * ALL_ROUND))


@given(rings(), st.floats(0, 6.28), st.floats(0, 1))
def test_polar_map_follows_free_outlines(ring, angle, depth):
    ring = Ring(wavy(ring.pupil), wavy(ring.limbus, -0.04))
    point = ring.to_image(np.array([angle]), np.array([depth]))
    assert np.hypot(*np.subtract(ring.to_image(*ring.to_polar(*point)), point)) < 0.002 * ring.limbus.r
    assert ring.pupil.reach(*ring.pupil.points(ALL_ROUND)) == pytest.approx(1, abs=1e-3)


@given(st.floats(1.05, 2.5), st.floats(-1.5, 1.5))
def test_five_points_give_the_ellipse_and_its_axes(ratio, turn):
    ellipse = Boundary.from_axes(200, 150, 40 * ratio, 40, turn)
    assert ellipse.reach(200 + 40 * ratio * np.cos(turn), 150 - 40 * ratio * np.sin(turn)) == pytest.approx(1)
    found = ellipse_through(np.stack(ellipse.points(np.array([0, 2.8, 3.6, 4.5, 5.5])), 1))
    assert found.axes == pytest.approx((40 * ratio, 40, turn), abs=0.05)


def test_rim_becomes_an_outline_only_where_an_ellipse_misses():
    ellipse = Boundary(100, 90, 50, 0.2, -0.1)
    assert type(boundary_through(ellipse.rim())) is Boundary
    assert boundary_through(wavy(ellipse).rim()).reach(*wavy(ellipse).rim().T) == pytest.approx(1, abs=0.005)


def test_ring_is_valid_only_with_all_of_the_pupil_inside():
    assert not Ring(Boundary(0, 0, 40, -0.2), Boundary(0, 0, 50, 0.2)).is_valid
    assert not Ring(wavy(Boundary(0, 0, 47)), Boundary(0, 0, 50)).is_valid
    assert Ring(Boundary(35, 0, 20), Boundary(0, 0, 50, 0.3)).is_valid


def marked_frame():
    flags = np.zeros((60, 80), np.uint8)
    flags[10:30, 20:50] = 1
    ring = Ring(wavy(Boundary(40, 30, 8)), Boundary(40, 30, 25, 0.1))
    layers = [Layer("shadow", Raster.of(flags[::-1].copy())), Layer("lens", Raster.of(flags | 1), hides_iris=False)]
    return Annotation((60, 80), ring, Raster.of(flags), ((10, 9), (40, 2), (70, 9))).with_layers(layers)


def test_outlines_and_own_classes_are_stored_and_change_the_shape():
    whole = marked_frame()
    assert Annotation.from_json(whole.to_json(), whole.blob) == whole
    no_lens = whole.with_layers([Layer("lens", Raster())])
    no_outline = replace(whole, ring=Ring(whole.ring.pupil.ellipse, whole.ring.limbus))
    assert len({own.shape_id for own in (whole, no_lens, no_outline)}) == 3
    assert np.array_equal(whole.iris_mask(), no_lens.iris_mask())
    assert np.array_equal(whole.iris_mask(), replace(whole, layers=()).iris_mask() & ~whole.layer_masks()["shadow"])


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("size.height", 10**9),
        ("size.width", 80.5),
        ("size", None),
        ("painted_box.left", 70),
        ("painted_box.top", -1),
        ("painted_box.height", 3),
        ("painted_box.width", 0),
        ("ring.limbus.r", 0),
        ("ring.limbus.x", float("nan")),
        ("ring.limbus.stretch", 1),
        ("ring.pupil.harmonics", [{"cos": 5, "sin": 0}]),
        ("ring", []),
        ("upper_lid", [{"x": 1, "y": 1}] * 3),
        ("mask_origin", "oracle"),
        ("layers.0.bytes", 10**6),
        ("layers.0.name", "shadow"),
    ],
)
def test_marks_that_make_no_sense_are_refused(path, value):
    whole = marked_frame()
    fields = inner = json.loads(whole.to_json())
    *parents, last = path.split(".")
    for name in parents:
        inner = inner[int(name) if name.isdigit() else name]
    inner[last] = value
    with pytest.raises(ValueError):
        Annotation.from_json(json.dumps(fields), whole.blob)
