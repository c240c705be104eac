"""How much of each frame's iris is brighter than the rest of its sequence shows it: a reflection that was missed.

This is `reference` in outline, at a cost that a whole collection can bear.
"""

from collections.abc import Sequence

import numpy as np

from iris_core.arrays import Bools, Floats
from iris_core.methods.sketch import SKETCH_SIZE

_MAX_TURN = SKETCH_SIZE[1] // 8  # 45°, as in the matcher
_MAX_WITNESSES = 24
_BRIGHTER = 0.11  # in log grey: 14 levels on an iris of 110
_DEVIATIONS = 3.5  # and robust deviations, for a noisy camera
_ANGLES = np.linspace(0, 2 * np.pi, SKETCH_SIZE[1], endpoint=False)
_DEPTHS = np.linspace(-1, 1, SKETCH_SIZE[0])[:, None]
# A lamp to one side lights the iris as these do, and no reflection does.
_LIGHTING = np.array(
    [
        np.broadcast_to(wave * slope, SKETCH_SIZE).ravel()
        for wave in (1, np.cos(_ANGLES), np.sin(_ANGLES))
        for slope in (1, _DEPTHS)
    ],
    np.float32,
)


def unexplained_shares(sketches: Sequence[bytes], peers: Bools) -> Floats:
    """For each frame, 0 to 1 of its clear iris. `peers` are the witnesses; a frame without a sketch gets 0."""
    shares = np.zeros(len(sketches))
    present = np.flatnonzero([bool(sketch) for sketch in sketches])
    witnesses = np.flatnonzero(peers[present])
    if len(witnesses) < 2:
        return shares
    witnesses = witnesses[:: -(-len(witnesses) // _MAX_WITNESSES)]
    greys = np.frombuffer(b"".join(sketches[index] for index in present.tolist()), np.uint8).reshape(-1, *SKETCH_SIZE)
    greys = _turned_alike(greys, witnesses[np.count_nonzero(greys[witnesses], (1, 2)).argmax()])
    clear, light = greys > 0, np.log(greys + np.float32(10))
    clear[:, [0, -1]] = False  # there a boundary that is a little out shows pupil or sclera
    light -= _lighting(light, clear)
    reference, known = _lower_median(light[witnesses], clear[witnesses])
    judged = clear & known
    # Being brighter than a place that the others have in shadow is no reflection.
    excess = light - np.maximum(reference, -_BRIGHTER / 2) - _lighting(light - reference, judged)
    noise = 1.48 * np.median(np.abs(light - reference)[judged]) if judged.any() else 0
    bright = judged & (excess > max(_BRIGHTER, _DEVIATIONS * noise))
    patches = (
        bright & (np.roll(bright, 1, 1) | np.roll(bright, -1, 1)) & (np.roll(bright, 1, 2) | np.roll(bright, -1, 2))
    )
    shares[present] = patches.sum((1, 2)) / np.maximum(judged.sum((1, 2)), bright[0].size / 3)
    return shares


def _turned_alike(greys: Floats, anchor: int) -> Floats:
    levels = greys.astype(np.float32)
    steps = np.clip(levels - np.roll(levels, 2, 2), -8, 8) * ((greys > 0) & (np.roll(greys, 2, 2) > 0))
    spectra = np.fft.rfft(steps)
    likeness = np.fft.irfft((spectra * spectra[anchor].conj()).sum(1))
    turns = np.arange(-_MAX_TURN, _MAX_TURN + 1)
    columns = (np.arange(SKETCH_SIZE[1]) + turns[likeness[:, turns].argmax(1), None]) % SKETCH_SIZE[1]
    return np.take_along_axis(greys, columns[:, None], 2)


def _lighting(light: Floats, clear: Bools) -> Floats:
    """Each frame's smooth part, fitted twice so that a reflection hardly pulls it."""
    values = light.reshape(len(light), -1)
    weights = clear.reshape(values.shape).astype(np.float32)
    for _ in range(2):
        weighted = weights[:, None] * _LIGHTING
        normal = weighted @ _LIGHTING.T + 1e-3 * np.eye(len(_LIGHTING), dtype=np.float32)
        fit = np.einsum("nk,kc", np.linalg.solve(normal, weighted @ values[..., None])[..., 0], _LIGHTING).T
        weights = weights / (1 + ((values - fit) / (_BRIGHTER / 2)) ** 2)
    return np.asarray(fit.reshape(light.shape))


def _lower_median(light: Floats, clear: Bools) -> tuple[Floats, Bools]:
    """Of two frames that differ it is the darker, since a reflection only adds light. Also where it is known."""
    votes = clear.sum(0)
    ordered = np.sort(np.where(clear, light, np.inf), 0)
    median = np.take_along_axis(ordered, np.maximum(votes - 1, 0)[None] // 2, 0)[0]
    return np.where(votes > 0, median, 0), votes >= 2
