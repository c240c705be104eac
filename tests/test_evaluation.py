import json
import re
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF
from PySide6.QtTest import QTest
from sklearn.metrics import det_curve

from iris_core import Collection, Evaluation, UserError, evaluate
from iris_core.cli.main import main
from iris_core.evaluation import matching
from iris_core.evaluation.charts import det_chart, distances_chart, eer_chart
from iris_core.evaluation.latex import table_source
from iris_core.evaluation.probing import probe, splits
from iris_core.evaluation.rates import Counts, histogram, to_levels
from iris_core.evaluation.report import Series, Table
from iris_core.evaluation.strategies import ALL_STRATEGIES, Experiment
from iris_core.evaluation.trials import Trials
from iris_core.model.mask_scores import boundary_distance, score_mask
from iris_core.workflows import review
from iris_gui.views.plots import Plot
from tests.eyes import EYES, FRAMES, paint, render, rows_of, save

OWNERS = np.repeat(np.arange(8), 10)
NOISE = np.triu(np.random.default_rng(0).normal(0, 0.06, (80, 80)), 1)
DISTANCES = (np.where(OWNERS[:, None] == OWNERS, 0.3, 0.42) + NOISE + NOISE.T).round(3) * (1 - np.eye(80))
TRIALS = Trials(to_levels(DISTANCES), OWNERS)


def split(pairs):
    pairs = list(pairs)
    return (np.array([DISTANCES[p] for p in pairs if (OWNERS[p[0]] == OWNERS[p[1]]) == same]) for same in (True, False))


def brute_force_eer(genuine, impostor):
    rates = [((impostor <= t).mean(), (genuine > t).mean()) for t in np.unique(np.r_[-1, genuine, impostor])]
    after = next(n for n, (accepted, rejected) in enumerate(rates) if accepted >= rejected)
    (a0, r0), (a1, r1) = rates[after - 1 : after + 1]
    return a0 + (a1 - a0) * (r0 - a0) / (r0 - a0 + a1 - r1)


def test_rates_equal_scikit_learns_and_brute_force():
    genuine, impostor = split(combinations(range(80), 2))
    counts = TRIALS.counts(np.arange(80))
    reference = det_curve(np.r_[genuine > -1, impostor < -1], -np.r_[genuine, impostor])
    assert set(zip(*np.round(reference[:2], 9), strict=True)) <= set(zip(*np.round(counts.curve[:2], 9), strict=True))
    assert counts.eer == pytest.approx(brute_force_eer(genuine, impostor))
    assert counts.fnmr_at(0.01) == pytest.approx(reference[1][reference[0] <= 0.01].min())
    spread = np.sqrt((genuine.var() + impostor.var()) / 2)
    assert counts.decidability == pytest.approx((impostor.mean() - genuine.mean()) / spread, rel=1e-3)
    low, high = TRIALS.eer_interval([np.arange(80)])
    assert low < counts.eer < high


def test_papers_counting_and_discarding():
    order = np.random.default_rng(1).permutation(80)
    found = replace(TRIALS, paper_counting=True).counts_while_discarding(order, [0, 7, 30])
    expected = [brute_force_eer(*split(product(order[n:], repeat=2))) for n in (30, 7, 0)]
    assert [counts.eer for counts in found] == pytest.approx(expected)


def test_separate_classes_and_failures():
    def eer(genuine, impostor):
        return Counts(*(histogram(to_levels(np.array(side))) for side in (genuine, impostor))).eer

    assert eer([0.1, 0.2], [0.4, 0.5]) == 0
    assert eer([0.1, 0.2, 0.2, np.nan], [0.4, 0.5, 0.5, np.nan]) == 0.25


def test_harm_equals_a_loop_over_pairs_of_pairs():
    _, impostor = split(combinations(range(80), 2))
    counts = TRIALS.counts(np.arange(80))
    for limit in (1, 0.33):
        expected = [
            sum((impostor <= min(DISTANCES[i, j], limit)).sum() for j in np.flatnonzero(OWNERS[i] == OWNERS) if j != i)
            for i in range(80)
        ]
        assert TRIALS.harm(np.arange(80), counts.impostor, int(to_levels(np.array(limit)))).tolist() == expected


def test_strategies_pick_as_the_paper_says():
    quality, everyone = np.random.default_rng(2).random(80), np.ones(80, bool)
    experiment = Experiment(TRIALS, [10] * 8, quality, everyone, ~everyone, everyone, np.arange(80))
    groups = np.arange(80).reshape(16, 5)
    scores = np.array([np.sort(TRIALS.levels[np.ix_(g, g)])[:, 1:3].mean(1) for g in groups])
    merits = {"max-quality": quality[groups], "min-quality": -quality[groups], "min-distance": -scores}
    for name, merit in (merits | {"max-distance": scores}).items():
        (picks,) = experiment.draws(name, 5)
        assert merit.ravel()[picks].tolist() == merit.max(1).tolist()
    assert len({tuple(picks) for picks in experiment.draws("random", 5)}) == 20


def test_mask_scores():
    ring, truth, found = (np.array(list(text)) == "#" for text in ("########..", "#####.....", "..####...."))
    assert tuple(vars(score_mask(found, truth, ring)).values()) == pytest.approx((2 / 5, 1 / 3, 5 / 8, 7 / 10, 3 / 6))


def test_boundary_distance_of_two_discs_is_the_difference_of_their_radii():
    radii = np.hypot(*(np.indices((120, 120)) - 60))
    assert boundary_distance(radii < 40, radii < 46) == pytest.approx(6, abs=0.3)
    assert boundary_distance(radii < 90, radii < 90) == 0
    assert np.isnan(boundary_distance(radii < 0, radii < 40))


def test_det_of_normal_distances_is_straight_and_marks_the_eer():
    rng = np.random.default_rng(0)
    counts = Counts(*(histogram(to_levels(rng.normal(mean, 0.04, 200_000))) for mean in (0.3, 0.46)))
    chart = det_chart("det", "DET", {"Pairs": counts})
    (line,) = chart.series
    middle = (line.x > -3) & (line.y > -3)
    assert line.x[middle] + line.y[middle] == pytest.approx(-4, abs=0.05)
    assert line.mark == pytest.approx((-2, -2), abs=0.02)
    assert {text: round(place, 2) for place, text in chart.x.ticks}["1"] == -2.33


def test_histograms_hold_every_pair_and_charts_without_content_are_sentences():
    counts = TRIALS.counts(np.arange(80))
    chart = distances_chart("d", "Distances", TRIALS, {"Genuine": counts.genuine, "Impostor": counts.impostor})
    assert [own.y.sum() for own in chart.series] == pytest.approx([100, 100])
    assert chart.x.low >= 0 == chart.y.low
    apart = Counts(*(histogram(to_levels(np.array(side))) for side in ([0.1, 0.2], [0.4, 0.5])))
    assert "no DET curve" in det_chart("det", "DET", {"Pairs": apart})
    assert "0 throughout" in eer_chart("e", "EER", "", "N", [Series("random", np.arange(3), np.zeros(3))])


def test_latex_keeps_names_as_text():
    source = table_source(Table("t", "50% of d′", ("Truth", "Q"), [("[a_b] & \\input{c}", 0.5)])).decode()
    assert r"{[}a\_b{]} \& \textbackslash{}input\{c\} & 0.5000 \\" in source
    assert r"\caption{50\% of d$'$.}" in source


def test_choose_then_probe_equals_a_loop_and_rewards_the_central_frame():
    everyone = np.ones(80, bool)
    harm = np.random.default_rng(3).exponential(0.04, 80)
    distances = np.where(OWNERS[:, None] == OWNERS, 0.15 + harm + harm[:, None], DISTANCES) * (1 - np.eye(80))
    trials = Trials(to_levels(distances), OWNERS)
    experiment = Experiment(trials, [10] * 8, harm, everyone, ~everyone, everyone, np.arange(80))
    drawn = splits(experiment)
    genuine, impostor = [], []
    for own in drawn:
        for candidates, probes in zip(own.candidates, own.probes, strict=True):
            assert (len(candidates), len({*candidates, *probes}), len({*OWNERS[candidates], *OWNERS[probes]})) == (
                5,
                10,
                1,
            )
            chosen = candidates[harm[candidates].argmin()]
            for other in np.concatenate(own.probes):
                (genuine if OWNERS[other] == OWNERS[chosen] else impostor).append(trials.levels[chosen, other])
    central, random = (probe(experiment, drawn, name) for name in ("central", "random"))
    assert np.array_equal(central.counts.genuine, histogram(np.array(genuine)))
    assert np.array_equal(central.counts.impostor, histogram(np.array(impostor)))
    low, high = central.fnmr_interval(0.01)
    assert low < central.fnmr_at(0.01) < min(high, random.fnmr_at(0.01))
    assert np.isnan(central.fnmr_at(1e-4))


def test_too_many_images_are_refused_before_any_is_analysed(tmp_path, monkeypatch):
    for number in range(3):
        save(tmp_path / f"{number}.png", render(0).pixels)
    monkeypatch.setattr(matching, "MAX_IMAGES", 2)
    with Collection(tmp_path) as collection:
        with pytest.raises(UserError, match="at most 2 images"):
            evaluate(collection)
        assert collection.cached_verdicts(collection.sequences[0]) is None


def test_report_from_the_command(folder, tmp_path):
    for eye, frame in product(range(len(EYES)), range(FRAMES)):
        save(tmp_path / f"truth/{EYES[eye]}/{frame + 1}.png", render(eye, frame).visible_iris)
    save(folder / "b/&lt;b&gt;.png", render(0, 8).pixels)
    out = tmp_path / "report"
    options = ["--truth", str(tmp_path / "truth"), "--clustering-sweep", "--sweep-frames", "1", "--group-size", "3"]
    assert main(["evaluate", str(folder), str(out), *options, "--workers", "1"]) == 0
    report, page = json.loads((out / "report.json").read_text()), (out / "report.html").read_text("utf-8")
    assert 0 < report["eer"] < 0.2
    assert list(report["strategies"]) == list(report["choose_then_probe"]) == list(ALL_STRATEGIES)
    assert len({(entry["method"], entry["distance"], entry["k"]) for entry in report["clustering"]}) == 44
    ours, baseline = report["masks"]
    assert ours["iou"] > 0.9 > baseline["iou"]
    assert ours["dice"] > ours["iou"]
    assert ours["nice_error"] == pytest.approx(1 - ours["q_image"])
    assert ours["boundary_distance"] < baseline["boundary_distance"]
    assert (baseline["e1"], baseline["e2"]) == (0, 1)
    assert "b/&amp;lt;b&amp;gt;.png" in page
    assert not re.search(r'(src|href)="(?!data:|#)', page)
    assert {"det.svg", "det.pdf", "det.tex", "discard.svg", "strategies.csv", "strategies.tex"} <= {
        path.name for path in out.glob("*/*")
    }


def test_too_little_data_gets_sentences(folder):
    with Collection(folder / "a") as collection:
        report = evaluate(collection, Evaluation(clustering_sweep=True))
    assert report.figures["eer"] is None
    assert all(len(items) == 1 and "need" in items[0] for items in report.sections.values())


def test_a_models_own_masks_are_no_truth_and_two_people_compare(collection, tmp_path):
    paint(collection, "a/1.png")
    collection.apply(review.accept_sequence(collection, collection.sequences[0]))
    corrected, _ = evaluate(collection).figures["masks"]
    assert corrected["frames"] == 1
    assert corrected["iou"] < 1
    first = render(1).visible_iris
    second = first & (np.arange(first.shape[1]) % 10 > 0)
    folders = [save(tmp_path / who / "b/1.png", mask).parents[1] for who, mask in (("one", first), ("two", second))]
    figures = evaluate(collection, Evaluation(truth=folders[0], masks=folders[1])).figures
    assert figures["masks"][0]["iou"] == pytest.approx(second.sum() / first.sum())


def test_own_distances_and_quality_decide(folder, collection, tmp_path):
    images = list(collection.frames)[::-1]
    theirs = np.array([[3 if "a/5.png" in (p, q) else 9 for p in images] for q in images]) * (1 - np.eye(18))
    np.savez(tmp_path / "d.npz", images=images, distances=theirs)
    (tmp_path / "q.csv").write_text("File;Score\n" + "".join(f"{i};0,{9 if '2' in i else 1}\n" for i in images))
    for strategy, winner in (("min-distance", "a/5.png"), ("max-quality", "a/2.png")):
        files = ["--distances", str(tmp_path / "d.npz"), "--quality", str(tmp_path / "q.csv")]
        main(["export", str(folder), str(tmp_path / "out"), "--strategy", strategy, *files])
        assert rows_of(tmp_path / "out")[winner]["chosen"] == "1"
    collection.configure(distances_file=str(tmp_path / "d.npz"))
    assert evaluate(collection).figures["eer"] > 0.4
    np.savez(tmp_path / "d.npz", images=images, distances=10 - theirs)
    with pytest.raises(UserError, match="similarities"):
        collection.configure(distances_file=str(tmp_path / "d.npz"))


def test_wheel_over_a_plot_scrolls_the_page(user, folder):
    user.open(folder).press("Ctrl+R")
    page = user.window.workspace.evaluation
    user.push("Run")
    user.wait(lambda: page.report)
    section = page.tabs.currentWidget()
    place = section.findChild(Plot).mapTo(user.window, QPoint(200, 60))
    QTest.wheelEvent(user.window.windowHandle(), QPointF(place), QPoint(0, -120))
    assert section.verticalScrollBar().value() > 0
