import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from iris_core.model.geometry import Boundary, Ring, circle_through, fit_boundary, rewrap, unwrap, unwrap_flags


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
