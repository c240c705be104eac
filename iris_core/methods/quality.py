"""Image quality measures after ISO/IEC 29794-6, and one overall quality."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from iris_core.arrays import Bools, Bytes, Floats, median
from iris_core.methods.segmentation.edges import EDGE_RAYS, EDGE_REACH, radial_edges
from iris_core.model.geometry import Boundary, Ring, unwrap
from iris_core.model.labels import ANY_OCCLUDER, Label

VERSION = 3  # raise it when a measure would come out differently


@dataclass(frozen=True)
class Measures:
    usable_area: float
    iris_sclera_contrast: float
    iris_pupil_contrast: float
    pupil_circularity: float
    grey_utilisation: float
    dilation: float
    concentricity: float
    margin: float
    sharpness: float
    lid_cover: float
    edge_width: float

    @property
    def overall(self) -> float:
        """0 to 100. A product, because one bad factor spoils a template whatever the others are."""
        # The pupil's edge tells focus better than sharpness does, which also rises with noise and with a rich texture.
        focus = 1 / (1 + (self.edge_width / 12) ** 3)
        contrast = min(1.0, 0.5 + self.iris_pupil_contrast / 60)
        dilation = 1 - min(0.8, (max(abs(self.dilation - 40) - 10, 0) / 40) ** 2)
        return self.usable_area * focus * contrast * dilation


@dataclass(frozen=True)
class Scale:
    title: str
    low: float | None = None
    high: float | None = None

    def admits(self, value: float) -> bool:
        return (self.low is None or value >= self.low) and (self.high is None or value <= self.high)

    def merit(self, value: float) -> float:
        """Higher is better: where both ends are bad, nearness to the middle."""
        return value if self.low is None or self.high is None else -abs(value - (self.low + self.high) / 2)

    @property
    def recommended(self) -> str:
        return "" if self.low is None else f"≥ {self.low:g}" if self.high is None else f"{self.low:g}–{self.high:g}"


# The measures that are shown and exported, by field of `Measures`.
SCALES = {
    "usable_area": Scale("Usable iris area", 70),
    "iris_sclera_contrast": Scale("Iris–sclera contrast", 5),
    "iris_pupil_contrast": Scale("Iris–pupil contrast", 30),
    "pupil_circularity": Scale("Pupil circularity"),
    "grey_utilisation": Scale("Grey-scale utilisation", 6),
    "dilation": Scale("Dilation", 20, 70),
    "concentricity": Scale("Concentricity", 90),
    "margin": Scale("Margin adequacy", 80),
    "sharpness": Scale("Sharpness"),
}

_HALF_SHARP = 0.005  # the Laplacian-of-Gaussian response, in log grey, that scores 50
# Where greys are sampled:
_SCLERA_RADII = np.linspace(1.08, 1.22, 4)
_PUPIL_RADII = np.linspace(0.3, 0.8, 5)
_IRIS_DEPTHS = np.linspace(0.15, 0.85, 8)
_ACROSS_THE_EDGE = np.linspace(-1, 1, 33)


def measure(grey: Bytes, flags: Bytes, ring: Ring) -> Measures:
    pupil, limbus = ring.pupil, ring.limbus
    height, width = grey.shape

    def sampled(x: Floats, y: Floats) -> tuple[Bytes, Bytes]:
        columns, rows = x.astype(np.float32), y.astype(np.float32)
        return (
            cv2.remap(grey, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE),
            cv2.remap(flags, columns, rows, cv2.INTER_NEAREST, borderValue=(int(Label.OTHER),)),
        )

    def median_grey(x: Floats, y: Floats) -> float:
        values, marks = sampled(x, y)
        clear = _is_clear(marks)
        return median(values[clear] if clear.any() else values)

    def band(depths: Floats) -> tuple[Floats, Floats]:
        return ring.to_image(EDGE_RAYS, depths[:, None])

    rim_x, rim_y = pupil.points(EDGE_RAYS)

    def around_pupil(scales: Floats) -> tuple[Floats, Floats]:
        return pupil.x + (rim_x - pupil.x) * scales[:, None], pupil.y + (rim_y - pupil.y) * scales[:, None]

    outer_x, outer_y = limbus.points(EDGE_RAYS[np.abs(np.sin(EDGE_RAYS)) < 0.5])
    beyond = _SCLERA_RADII[:, None]
    pupil_grey = median_grey(*around_pupil(_PUPIL_RADII))
    iris_grey = median_grey(*band(_IRIS_DEPTHS))
    sclera_grey = median_grey(limbus.x + (outer_x - limbus.x) * beyond, limbus.y + (outer_y - limbus.y) * beyond)
    weber = max(iris_grey - pupil_grey, 0) / (20 + pupil_grey)

    x, y = ring.strip_maps((32, 256))
    marks: Bytes = cv2.remap(flags, x, y, cv2.INTER_NEAREST, borderValue=(int(Label.OTHER),))
    areas = cv2.magnitude(x - pupil.x, y - pupil.y) * np.hypot(x[-1] - x[0], y[-1] - y[0])
    clear = _is_clear(marks)

    # Gaze foreshortens the iris and not the blur, so the edge is crossed squarely and held against the longer axis.
    frontal_radius = limbus.r * (1 + math.hypot(limbus.stretch, limbus.skew))
    across = max(0.12 * limbus.r, 4) * _ACROSS_THE_EDGE[:, None]
    normal_x, normal_y = _normals(pupil)
    profiles, rim_marks = sampled(rim_x + across * normal_x, rim_y + across * normal_y)
    open_rays = np.asarray(_is_clear(rim_marks).all(0))
    edge_samples = _edge_width(profiles[:, open_rays] if open_rays.any() else profiles)
    shares = cv2.calcHist([grey], [0], None, [256], [0, 256]).ravel() / grey.size
    side_margin = min(limbus.x + 0.5, width - 0.5 - limbus.x) - limbus.r
    top_margin = min(limbus.y + 0.5, height - 0.5 - limbus.y) - limbus.r
    return Measures(
        usable_area=float(100 * areas[clear].sum() / areas.sum()),
        iris_sclera_contrast=100
        * max(sclera_grey - iris_grey, 0)
        / max(sclera_grey + iris_grey - 2 * pupil_grey, abs(sclera_grey - iris_grey), 1),
        iris_pupil_contrast=100 * weber / (0.75 + weber),
        pupil_circularity=_circularity(grey, ring, open_rays),
        grey_utilisation=float(-(shares[shares > 0] * np.log2(shares[shares > 0])).sum()),
        dilation=100 * pupil.r / limbus.r,
        concentricity=100 * (1 - math.hypot(pupil.x - limbus.x, pupil.y - limbus.y) / limbus.r),
        margin=100 * max(0.0, min(1.0, side_margin / (0.6 * limbus.r), top_margin / (0.2 * limbus.r))),
        sharpness=_sharpness(unwrap(grey, ring, (32, 256)), clear),
        lid_cover=float(100 * areas[marks & int(Label.LID) > 0].sum() / areas.sum()),
        edge_width=100 * edge_samples * float(across[1, 0] - across[0, 0]) / frontal_radius,
    )


def _normals(boundary: Boundary) -> tuple[Floats, Floats]:
    """Outward unit vectors at `EDGE_RAYS`."""
    ahead_x, ahead_y = boundary.points(EDGE_RAYS + np.pi / 2)  # from the centre, this is the tangent
    length = np.hypot(ahead_x - boundary.x, ahead_y - boundary.y)
    return (boundary.y - ahead_y) / length, (ahead_x - boundary.x) / length


def _is_clear(flags: Bytes) -> Bools:
    return np.asarray(flags & int(ANY_OCCLUDER) == 0)


def _circularity(grey: Bytes, ring: Ring, open_rays: Bools) -> float:
    """100 less the energy of harmonics 1 to 16 of the radius, taken in percent of its mean."""
    pupil = ring.pupil
    x, y, strength = radial_edges(grey, pupil, EDGE_REACH * ring.limbus.r, EDGE_RAYS)
    x, y = np.where(open_rays & (strength > 0.5 * median(strength)), (x, y), pupil.points(EDGE_RAYS))
    harmonics = np.fft.rfft(np.hypot(x - pupil.x, y - pupil.y) * 100 / pupil.r)[1:17] * 2 / len(EDGE_RAYS)
    return max(0.0, 100 - float((np.abs(harmonics) ** 2).sum()))


def _sharpness(strip: Bytes, clear: Bools) -> float:
    """Measured on the unwrap's log grey, so that neither the iris's size nor the exposure changes it."""
    response = cv2.Laplacian(cv2.GaussianBlur(np.log(strip + np.float32(10)), (0, 0), 1.2), cv2.CV_32F)
    inner = cv2.erode(clear.view(np.uint8), np.ones((5, 5), np.uint8))[4:-3] > 0
    # The median, because the halo of a blurred glint is strong and is no texture.
    power = median(response[4:-3][inner] ** 2) if inner.any() else 0.0
    return 100 * power**2 / (power**2 + _HALF_SHARP**4)


def _edge_width(profiles: Bytes) -> float:
    """The median, in samples, of each profile's rise over its steepest slope."""
    smooth = profiles.astype(np.float32)
    steepest = (smooth[2:] - smooth[:-2]).max(0) / 2
    return median((smooth[-4:].mean(0) - smooth[:4].mean(0)) / np.maximum(steepest, 0.1))
