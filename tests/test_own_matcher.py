import json
import sys
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

from iris_core import Collection, UserError, all_distances, analyse, distance, distance_matrix, evaluate
from iris_core.cli.main import main
from iris_core.methods import plugins
from iris_core.methods.matching.matcher import Template
from iris_core.model.problems import Problem
from tests.eyes import render, rows_of, save, truth_of

EXAMPLE = "examples.own_matcher:correlation"
BY_SIZE = """
import numpy as np

class BySize:
    def encode(self, iris):
        if iris.grey[0, 0] == iris.grey[0, 1] == 255:
            raise RuntimeError("out of memory")
        iris.grey[:] = 0
        return np.array([iris.ring.pupil.r]), iris.clear

    def compare(self, first, second):
        return 1000 * abs(first[0][0] - second[0][0])

matcher = BySize()
"""


@pytest.fixture(autouse=True)
def importable(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(Path(__file__).parents[1])
    (tmp_path / "by_size.py").write_text(BY_SIZE)
    monkeypatch.syspath_prepend(tmp_path)


@pytest.mark.parametrize("name", ["learnt", "gabor", EXAMPLE, "iris_core.methods.matching.gabor:GABOR"])
def test_contract(name):
    eyes = render(0), render(0, 1), render(1)
    first, same, other = (analyse(eye.pixels, truth_of(eye), matcher=name).template for eye in eyes)
    assert distance(first, first) == pytest.approx(0, abs=1e-5)
    assert 0 < distance(first, same) < distance(first, other)
    restored = Template(first.matcher, first.matcher.from_bytes(first.to_bytes()))
    matrix = distance_matrix([restored, None, same, other])
    assert matrix[0, 2:] == pytest.approx([distance(first, same), distance(first, other)])
    assert np.isnan(matrix[1, [0, 2, 3]]).all()


def test_example_runs_in_workers_and_its_distances_are_reported(folder, tmp_path):
    assert main(["evaluate", str(folder), str(tmp_path / "out"), "--matcher", EXAMPLE, "--workers", "1"]) == 0
    report = json.loads((tmp_path / "out/report.json").read_text())
    assert report["eer"] < 0.1
    assert report["settings"]["matcher"].startswith(EXAMPLE)


def test_any_scale_chooses_without_false_problems_and_a_failure_is_the_frames(folder):
    pixels = render(0, 7).pixels.copy()
    pixels[0, :2] = 255
    save(folder / "a/7.png", pixels)
    save(folder / "a/8.png", render(9).pixels)
    with Collection(folder) as collection:
        collection.configure(matcher="by_size:matcher")
        comparison = collection.compare(collection.sequences[0])
        problems = [[finding.problem for finding in verdict.findings] for verdict in comparison.verdicts]
        assert problems == [[]] * 6 + [[Problem.MATCHER_FAILED], [Problem.ANOTHER_EYE]]
        assert comparison.verdicts[6].problem == "the matcher failed: RuntimeError: out of memory"
        radii = np.array([found.annotation.ring.pupil.r for found in comparison.analyses[:6]])
        assert comparison.verdicts[((radii - radii[:, None]) ** 4).sum(1).argmin()].chosen
        assert all_distances(collection)[1][0, 1] == pytest.approx(1000 * abs(radii[0] - radii[1]))
        assert collection.picture(collection.frames["a/1.png"]).grey.any()
        assert evaluate(collection).figures["eer"] > 0.1


def test_own_matcher_is_never_stored_and_a_stored_one_never_imported(folder, tmp_path):
    (tmp_path / "planted.py").write_text("raise SystemExit('imported')")
    with Collection(folder) as collection:
        collection.configure(matcher="gabor")
        collection.configure(matcher=EXAMPLE)
    with Collection(folder) as collection:
        assert collection.settings.matcher == "gabor"
        collection.store.set("matcher", "planted:matcher")
    with Collection(folder) as collection:
        assert collection.matcher.name == "learnt"
        assert collection.verdicts(collection.sequences[0])
    assert "planted" not in sys.modules


@pytest.mark.parametrize(
    ("name", "cause"), [("nowhere:x", "Cannot load"), ("by_size:BySize", "not a class"), ("by_size:np", "encode and")]
)
def test_unusable_matcher_is_refused(collection, name, cause):
    with pytest.raises(UserError, match=cause):
        collection.configure(matcher=name)
    assert collection.settings.matcher == "learnt"


def test_window_takes_an_installed_matcher(user, folder, monkeypatch):
    monkeypatch.setattr(plugins, "installed", lambda kind: {"coarse": EXAMPLE})
    user.open(folder).choose("How the frame is chosen…")
    box = user.dialog().matcher
    box.setCurrentIndex(box.findText("coarse"))
    user.push("Apply")
    user.wait(lambda: user.session.comparison and user.session.comparison.is_external)
    assert user.session.collection.matcher.name == "coarse"


def pair_table(path, header, score_of, images, separator=","):
    rows = [(first, second, score_of(first, second)) for first, second in combinations(images, 2)]
    path.write_text("".join(separator.join(map(str, row)) + "\n" for row in [header, *rows] if row[2] is not None))
    return str(path)


@pytest.mark.parametrize(
    ("header", "near", "far"), [(("image", "other", "distance"), 2, 7), (("Probe", "Gallery", "Similarity"), 0.5, -0.2)]
)
def test_list_of_pairs_decides_the_choice(folder, collection, tmp_path, header, near, far):
    table = pair_table(tmp_path / "s.csv", header, lambda *pair: near if "a/5.png" in pair else far, collection.frames)
    assert main(["export", str(folder), str(tmp_path / "out"), "--distances", table]) == 0
    assert rows_of(tmp_path / "out")["a/5.png"]["chosen"] == "1"


def test_unlisted_pairs_are_left_out_and_empty_scores_are_failures(collection, tmp_path):
    def score_of(first, second):
        if first[2] != "1" or second[2] not in "2345":
            return None
        return "" if second == "a/2.png" else 0.1 if first[0] == second[0] else 0.9

    table = pair_table(tmp_path / "s.csv", ("file1", "file2", "distance"), score_of, collection.frames)
    collection.configure(distances_file=table)
    report = evaluate(collection)
    assert (report.figures["genuine_pairs"], report.figures["impostor_pairs"]) == (12, 12)
    assert report.figures["eer"] == pytest.approx(1 / 12)
    assert "left out: 129" in report.sections["Recognition"][0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("image,other,score\na/1.png,a/2.png,1\n", "either distance"),
        ("image,other,distance\n1.png,a/2.png,1\n", "ambiguous"),
        ("image,other,distance\nx.png,y.png,1\n", "No row"),
        ("image,other,distance\na/1.png,a/2.png,-1\n", "line 2.*negative"),
        ("image,other,distance\na/1.png,a/1.png,1\na/1.png,a/2.png,0.3\n", "match themselves worst"),
    ],
)
def test_unclear_list_names_the_cause(collection, tmp_path, text, cause):
    (tmp_path / "s.csv").write_text(text)
    with pytest.raises(UserError, match=cause):
        collection.configure(distances_file=str(tmp_path / "s.csv"))
