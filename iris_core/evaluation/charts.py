"""Lays out the report's charts, for the window and the files alike. One with nothing to show becomes a sentence."""

from collections.abc import Mapping

import numpy as np

from iris_core.arrays import Floats
from iris_core.evaluation.rates import ABSENT, Counts
from iris_core.evaluation.report import Axis, Chart, Series
from iris_core.evaluation.trials import Trials

_DET_TICKS = np.array([1e-8, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 0.05, 0.2, 0.5])
_DET_RESOLUTION = 0.005  # in standard deviations; closer points draw as one
_TICK_SPACING = 0.13  # of an axis: room for a label such as 0.0001
_MOST_BINS, _FEWEST_BINS = 60, 10
_HEADROOM = 1.05


def det_chart(name: str, title: str, counts: Mapping[str, Counts]) -> Chart | str:
    """Both rates as normal deviates, on which normally distributed distances give a straight line."""
    from scipy.special import ndtri  # slow to load

    counts = {label: own for label, own in counts.items() if own.has_both}
    series, flawless = [], []
    for label, own in counts.items():
        rates = np.stack(own.curve[:2])
        shown = ((rates > _DET_TICKS[0]) & (rates <= _DET_TICKS[-1])).all(0)
        points = ndtri(rates[:, shown])
        points = points[:, np.sort(np.unique(np.rint(points / _DET_RESOLUTION), axis=1, return_index=True)[1])]
        if points.shape[1] > 1:
            mark = None
            if 0 < own.eer <= _DET_TICKS[-1]:
                mark = (float(ndtri(own.eer)),) * 2
                # It may lie on the curve's last drop, to no non-matches at all, which these axes cannot reach.
                points = np.insert(points, np.searchsorted(points[0] - points[1], 0), mark, axis=1)
            series.append(Series(label, points[0], points[1], mark))
        else:
            flawless.append(label)
    if not series:
        eer = max((own.eer for own in counts.values()), default=0)
        cause = "hardly overlap, if at all" if eer < _DET_TICKS[-2] else "are mixed beyond its range"
        return f"There is no DET curve to draw: genuine and impostor distances {cause}."

    def axis(label: str, values: list[Floats]) -> Axis:
        places, everything = ndtri(_DET_TICKS), np.concatenate(values)
        first = min(np.searchsorted(places, everything.min(), "right") - 1, len(places) - 2)
        last = max(np.searchsorted(places, everything.max()), first + 1)
        shown = [last]
        for at in reversed(range(first, last)):
            if places[shown[0]] - places[at] >= _TICK_SPACING * (places[last] - places[first]):
                shown.insert(0, at)
        ticks = [(float(places[at]), np.format_float_positional(100 * _DET_TICKS[at], 8, trim="-")) for at in shown]
        return Axis(label, places[first], places[last], ticks)

    caption = "Both axes are normal deviates. A ring marks the equal error rate."
    if flawless and len(series) == 1:  # a lone curve has no legend
        caption += f" Drawn: {series[0].label}."
    if flawless:
        caption += f" Too few errors to draw: {', '.join(flawless)}."
    x = axis("False match rate, %", [own.x for own in series])
    return Chart(name, title, caption, x, axis("False non-match rate, %", [own.y for own in series]), series)


def distances_chart(name: str, title: str, trials: Trials, pairs: Mapping[str, Floats]) -> Chart | str:
    """`pairs` holds, by label, how many lie at each level. Pairs without a template are not drawn."""
    levels = trials.distance(np.arange(ABSENT))
    samples = {label: (levels, own[:ABSENT]) for label, own in pairs.items()}
    return histogram_chart(name, title, "Distance", "Share of pairs, %", samples)


def histogram_chart(
    name: str, title: str, x_label: str, y_label: str, samples: Mapping[str, tuple[Floats, Floats]]
) -> Chart | str:
    """Each sample is values and their counts. All share bins of a round width, chosen for the smallest sample."""
    samples = {label: (values, counts) for label, (values, counts) in samples.items() if counts.any()}
    present = np.concatenate([[], *(values[counts > 0] for values, counts in samples.values())])
    if not len(present) or present.min() == present.max():
        return f"{title}: there is nothing to draw, because the values do not differ."
    wanted = np.clip(3 * np.sqrt(min(counts.sum() for _, counts in samples.values())), _FEWEST_BINS, _MOST_BINS)
    rough = np.ptp(present) / wanted
    widths = np.array([1, 2, 2.5, 5, 10]) * 10 ** np.floor(np.log10(rough))
    width = widths[widths >= rough][0]
    edges = width * np.arange(np.floor(present.min() / width), np.ceil(present.max() / width) + 1)
    series = [
        Series(
            label,
            edges,
            100 * np.histogram(values.clip(edges[0], edges[-1]), edges, weights=counts.astype(float))[0] / counts.sum(),
        )
        for label, (values, counts) in samples.items()
    ]
    y = Axis(y_label, 0, _HEADROOM * max(own.y.max() for own in series))
    return Chart(name, title, f"Bins are {width:g} wide.", Axis(x_label, edges[0], edges[-1]), y, series)


def eer_chart(name: str, title: str, caption: str, x_label: str, series: list[Series]) -> Chart | str:
    """Each series is the EER in % against whole numbers."""
    series = [own for own in series if np.isfinite(own.y).sum() > 1]
    if not series:
        return f"{title}: there are too few images to draw a curve."
    highest = max(float(np.nanmax(own.y)) for own in series)
    if not highest:
        return f"{title}: there is nothing to draw, because the EER is 0 throughout."
    places = np.unique(np.concatenate([own.x for own in series]))
    low, high = int(places[0]), int(places[-1])
    step = 1 if high - low <= _FEWEST_BINS else 5
    ticks = [(float(place), str(place)) for place in range(low, high + 1) if place % step == 0]
    return Chart(name, title, caption, Axis(x_label, low, high, ticks), Axis("EER, %", 0, _HEADROOM * highest), series)
