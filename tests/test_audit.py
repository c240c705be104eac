import csv
import json
import shutil

import numpy as np
import pytest

from iris_core import Collection, audit, evaluate
from iris_core.cli.main import main
from iris_core.workflows import review
from iris_core.workflows.auditing import set_dismissed
from iris_core.workflows.remedies import remedy
from iris_gui.views.audit import AuditPage
from tests.eyes import render, save


def plant_faults(folder):
    (folder / "a/6.png").rename(folder / "b/7.png")
    (folder / "d").mkdir()
    for number in (4, 5, 6):
        (folder / f"c/{number}.png").rename(folder / f"d/{number}.png")
    for number in (1, 2):
        save(folder / f"a/other{number}.png", render(9, number).pixels)
    save(folder / "c/stray.png", render(8).pixels)
    shutil.copy(folder / "b/2.png", folder / "a/copy.png")
    save(folder / "d/again.jpg", render(1, 2).pixels)


def kinds_and_images(findings):
    return [(finding.kind, finding.image) for finding in findings]


def test_sound_collection_has_no_findings_and_no_warning(collection):
    assert audit(collection) == []
    assert evaluate(collection).warnings == []


@pytest.mark.parametrize("matcher", ["learnt", "gabor"])
def test_command_names_each_planted_fault_once(folder, tmp_path, matcher):
    plant_faults(folder)
    assert main(["audit", str(folder), str(tmp_path / "found.csv"), "--matcher", matcher]) == 0
    with (tmp_path / "found.csv").open() as table:
        rows = list(csv.DictReader(table))
    assert list(rows[0]) == ["kind", "image", "other", "distance"]
    assert [(row["kind"], row["image"][0], row["other"][:1]) for row in rows] == [
        ("misfiled", "b", "a"),
        ("misfiled", "c", ""),
        ("same-eye", "d", "c"),
        ("two-eyes", "a", "a"),
        ("duplicate", "a", "b"),
        ("duplicate", "d", "b"),
    ]
    assert [row["image"] for row in rows[:2]] == ["b/7.png", "c/stray.png"]
    assert [(row["image"], row["other"]) for row in rows[4:]] == [("a/copy.png", "b/2.png"), ("d/again.jpg", "b/3.png")]
    assert float(rows[3]["distance"]) > 0.35 > float(rows[2]["distance"])


def test_command_replaces_only_its_own_table(folder, tmp_path):
    out = tmp_path / "labels.csv"
    out.write_text("image,eye\n")
    assert main(["audit", str(folder), str(out)]) == 1
    assert out.read_text() == "image,eye\n"
    assert [main(["audit", str(folder), str(tmp_path / "new.csv")]) for _ in range(2)] == [0, 0]


def test_remedies_leave_nothing_to_find(folder):
    plant_faults(folder)
    with Collection(folder) as collection:
        for finding in audit(collection):
            collection.apply(remedy(collection, finding))
        assert audit(collection) == []
        kept = [
            [own for own in sequence.frames if collection.review(own) != "rejected"]
            for sequence in collection.sequences
        ]
        assert sorted(map(len, kept)) == [1, 2, 6, 6, 6]


def test_dismissal_outlasts_renaming_and_other_witnesses(folder):
    plant_faults(folder)
    with Collection(folder) as collection:
        findings = audit(collection)
        for finding in findings[1:]:
            set_dismissed(collection, finding, dismissed=True)
    (folder / "d").rename(folder / "0")
    with Collection(folder) as collection:
        assert kinds_and_images(audit(collection)) == [("misfiled", "b/7.png")]
        collection.apply(review.reject(collection, collection.frames["b/7.png"]))
        assert audit(collection) == []


def test_poor_picture_that_matches_nothing_is_not_called_misfiled(folder):
    save(folder / "a/7.png", render(0, 7, blur=5).pixels)
    save(folder / "a/8.png", np.full((60, 80), 90, np.uint8))
    with Collection(folder) as collection:
        assert audit(collection) == []


def test_report_and_command_say_first_that_labels_are_contradicted(folder, tmp_path, capsys):
    (folder / "a/6.png").rename(folder / "b/7.png")
    assert main(["evaluate", str(folder), str(tmp_path / "out")]) == 0
    assert capsys.readouterr().out.startswith("The irises contradict the labels (1 misfiled)")
    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert page.index("contradict") < page.index("<h2>")
    assert json.loads((tmp_path / "out/report.json").read_text())["contradictions"] == {"misfiled": 1}


def test_one_key_corrects_or_dismisses_and_undo_takes_it_back(user, folder):
    plant_faults(folder)
    user.open(folder).press("Ctrl+U")
    page = user.window.findChild(AuditPage)
    user.wait(lambda: page.pair.pair)
    assert page.pair.pair.images[0] == "b/7.png"
    assert page.pair.pair.match.distance < 0.3
    user.press("Return", "D", "Return")
    assert page.states == ["corrected", "dismissed", "corrected", "", "", ""]
    assert [user.session.overview.sequence_of[image].name for image in ("b/7.png", "d/4.png")] == ["a", "c"]
    user.press("Ctrl+Z", "Ctrl+Z")
    assert (page.states, page.current) == (["corrected", "", "", "", "", ""], 1)
    assert user.session.overview.sequence_of["d/4.png"].name == "d"
    user.press("Down", "D")
    user.push("Run")
    user.wait(lambda: len(page.findings) == 4)
    assert "same-eye" not in [finding.kind for finding in page.findings]
    user.press("Ctrl+U")
    assert user.window.workspace.is_reviewing
