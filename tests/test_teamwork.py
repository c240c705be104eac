"""Sharing out, settling, reporting and publishing."""

import csv
import shutil
import sqlite3
import subprocess
from contextlib import closing

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QLineEdit, QMessageBox
from sklearn.metrics import cohen_kappa_score

from iris_core import Collection, UserError, merge, publish, share_out, team_report
from iris_core.cli.main import main
from iris_core.dataset.frames import Sequence
from iris_core.model.annotation import Layer
from iris_core.model.raster import Raster
from iris_core.workflows import review
from iris_core.workflows.teamwork import combining, disputes
from iris_core.workflows.teamwork.agreement import measures_of
from iris_core.workflows.teamwork.sharing import deal
from iris_gui.dialogs.form import Form
from iris_gui.views.disputes import DisputesPage
from tests.eyes import load, paint, render, rows_of, save, truth_of


def scrambled(folder, to):
    """Someone's own copy: flat, and under other names. Returns the old name of each."""
    names = {f"{97 - number}.png": path for number, path in enumerate(sorted(folder.glob("*/*.png")))}
    to.mkdir()
    for name, path in names.items():
        shutil.copyfile(path, to / name)
    return {name: path.relative_to(folder).as_posix() for name, path in names.items()}


def test_dealing_is_even_and_doubles_the_chosen_share():
    sequences = [Sequence(str(n), str(n), (None,) * (3 + n % 9)) for n in range(200)]
    owners = deal(sequences, ["x", "y", "z"], 0.2)
    loads = [sum(len(own.frames) for own in sequences if person in owners[own]) for person in "xyz"]
    total = sum(len(own.frames) for own in sequences)
    assert max(loads) - min(loads) <= 3
    assert sum(loads) / total == pytest.approx(1.2, abs=0.005)
    assert all(len(set(people)) == len(people) > 0 for people in owners.values())
    for people, doubled in ((["x", "X"], 0), (["x"], 0.5), ([], 0), (["x", "y"], 2)):
        with pytest.raises(UserError):
            deal(sequences, people, doubled)


def test_a_share_opens_on_renamed_images_and_comes_back(collection, tmp_path):
    base = paint(collection, "a/1.png")
    collection.remember("tags", [{"name": "glasses", "key": "7"}])
    first, second = share_out(collection, tmp_path / "shares", ["first", "../second"], doubled=1)
    assert second == tmp_path / "shares/second.irisgui"
    assert first.stat().st_size < 80_000
    with pytest.raises(UserError, match="exists"):
        share_out(collection, tmp_path / "shares", ["first"])
    old_names = scrambled(collection.folder, tmp_path / "theirs")
    save(tmp_path / "theirs/stranger.png", render(7).pixels)
    with Collection(tmp_path / "theirs", first) as share:
        assert {old_names[frame.image]: own.eye for own in share.sequences for frame in own.frames} == {
            image: image[0] for image in collection.frames
        }
        assert (share.author, share.recall("tags")[0]["name"]) == ("first", "glasses")
        assert share.annotation(share.frames["97.png"]) == base
        continued = paint(share, "97.png", angle=1)
        share.apply(review.accept(share, share.frames["97.png"]))
        share.apply(review.move(share, [share.frames["96.png"]], "b"))
    assert str(tmp_path).encode() not in first.read_bytes()
    merge(collection, first)
    frame = collection.frames["a/1.png"]
    assert (collection.annotation(frame), collection.review(frame)) == (continued, "accepted")
    assert [len(own.frames) for own in collection.sequences] == [5, 7, 6]
    progress = {own.person: own for own in team_report(collection).progress}
    assert (progress["first"][1:4], progress["../second"][1:4]) == ((18, 1, 1), (18, 0, 0))


def test_a_blind_share_holds_no_marks(collection, tmp_path):
    paint(collection, "a/1.png")
    for path in share_out(collection, tmp_path, ["first", "second"], doubled=1, blind="doubled"):
        with Collection(collection.folder, path) as share:
            assert not share.has_work
            assert all(map(share.must_be_blind, share.frames.values()))


def test_regions_and_the_majority_are_exact():
    eye = render(0)
    first = truth_of(eye)
    spot = np.zeros(first.size, np.uint8)
    x, y = np.rint(eye.ring.to_image(4.7, 0.5)).astype(int)
    spot[y - 4 : y + 4, x - 4 : x + 4] = 1
    second = first.with_layers([Layer("shadow", Raster.of(spot))]).corrected(ring=eye.ring.scaled(1, 3, 0))
    third = first.corrected(upper_lid=((x - 60, y - 70), (x, y - 85), (x + 60, y - 70)), ring=eye.ring.scaled(1, 0, 2))
    masks = [own.iris_mask() for own in (first, second, third)]
    assert np.array_equal(combining.majority([first, second, third]).iris_mask(), np.sum(masks, 0) > 1)
    assert np.array_equal(combining.majority([second, third]).iris_mask(), masks[1] & masks[2])
    taken = combining.with_region_at(first, [first, second], (x, y), 3)
    assert np.array_equal(taken.iris_mask(), masks[0] & (spot == 0))
    assert np.array_equal(taken.layer_masks()["shadow"], (spot > 0) & masks[0])


def test_measures_of_agreement():
    first, second, scope = np.zeros((3, 60, 60), bool)
    first[10:40, 10:40] = second[12:38, 12:38] = scope[5:55, 5:55] = True
    iou, dice, distance, kappa = measures_of(first, second, scope)
    assert (iou, dice) == pytest.approx((676 / 900, 1352 / 1576))
    assert distance == pytest.approx(2, abs=0.04)
    assert kappa == pytest.approx(cohen_kappa_score(first[scope], second[scope]))


def test_mask_folders_stand_as_people(folder, tmp_path):
    for frame in range(2):
        mask = render(0, frame).visible_iris
        save(tmp_path / f"one/a/{frame + 1}.png", mask)
        save(tmp_path / f"two/a/{frame + 1}.png", np.roll(mask, 2 * frame, 1))
    for name in ("one", "two", "two"):
        assert main(["merge", str(folder), str(tmp_path / name), "--as", name]) == 0
    assert main(["report", str(folder), str(tmp_path / "report")]) == 0
    (row,) = csv.DictReader((tmp_path / "report/agreement.csv").read_text().splitlines())
    assert (row["first"], row["second"], row["marking"], row["label"], row["frames"]) == (
        "one",
        "two",
        "blind",
        "iris",
        "2",
    )
    with Collection(folder) as collection:
        assert sum(map(len, collection.store.threads.values())) == 4
        assert [entry.image for entry in disputes.dispute_queue(collection)] == ["a/2.png"]
        assert collection.review(collection.frames["a/1.png"]) == "accepted"
        assert not disputes.settle_above(collection, 0.999)
        collection.apply(disputes.settle_above(collection, 0.8))
        assert collection.review(collection.frames["a/2.png"]) == "accepted"
        assert team_report(collection).agreement[0].iou == float(row["iou"]) < 1


def test_a_publication_holds_no_picture_and_can_be_checked_and_imported(folder, tmp_path, capsys):
    with Collection(folder, author="<b>someone") as collection:
        marked = paint(collection, "a/1.png")
        collection.apply(review.set_note(collection, collection.frames["a/1.png"], "private"))
        collection.apply(review.accept_sequence(collection, collection.sequences[0]))
        publish(collection, tmp_path / "named")
        assert publish(collection, tmp_path / "set", anonymous=True) == 6
        with pytest.raises(UserError, match="holds other files"):
            publish(collection, tmp_path)
    assert r"\<b\>someone" in (tmp_path / "named/DATASHEET.md").read_text("utf-8")
    files = [path for path in (tmp_path / "set").rglob("*") if path.is_file()]
    assert all(len(np.unique(load(path))) <= 6 for path in files if path.suffix == ".png")
    assert not any(word in path.read_bytes() for path in files for word in (b"someone", b"private", bytes(tmp_path)))
    assert rows_of(tmp_path / "set")["a/1.png"]["author"] == "Author 1"
    if shutil.which("sha256sum"):
        subprocess.run(["sha256sum", "-c", "--quiet", "SHA256SUMS"], cwd=tmp_path / "set", check=True)
        subprocess.run(["sha256sum", "-c", "--quiet", tmp_path / "set/images.sha256"], cwd=folder, check=True)

    theirs, published = tmp_path / "theirs", str(tmp_path / "set")
    scrambled(folder, theirs)
    assert main(["check", str(theirs), published]) == main(["import", str(theirs), published]) == 0
    with Collection(theirs) as holder:
        assert holder.review(holder.frames["97.png"]) == "accepted"
        assert np.array_equal(holder.annotation(holder.frames["97.png"]).iris_mask(), marked.iris_mask())
    (theirs / "96.png").unlink()
    assert main(["check", str(theirs), published]) == 1
    assert "Missing or different: a/2.png" in capsys.readouterr().err
    save(tmp_path / "set/masks/a/3.png.png", marked.iris_mask())
    assert main(["check", str(folder), published]) == main(["import", str(folder), published]) == 1
    assert "has changed since it was published" in capsys.readouterr().err


def test_the_whole_round_in_the_window(user, folder, tmp_path):
    def finish(title, button):
        user.choose(title)
        user.dialog()
        user.push(button)

    user.open(folder).choose("Share out…")
    user.type("first, second, third")
    user.dialog().doubled.setValue(100)
    user.push("Write the files")
    user.dialog(QMessageBox)
    user.push("OK")
    shares = sorted((tmp_path / "eyes-shares").glob("*.irisgui"))
    for number, share in enumerate(shares):
        user.open(folder, share)
        assert (user.window.status.author.text(), len(user.session.overview.sequences)) == (share.stem, 2)
        for sequence in user.session.overview.sequences:
            user.session.go(sequence.frames[0].image)
            user.settle()
            user.press("4")
            user.click(user.annotation.ring.to_image(4.2 + number / 2, 0.5))
            user.press("Return", "Return")

    user.open(folder, folder / ".iris-gui")
    for share in shares:
        user.choose("Merge a share…")
        user.dialog().findChild(QLineEdit).setText(str(share))
        user.dialog().accept()
        assert any(f"by {share.stem}" in text.text() for text in user.dialog(Form).findChildren(QLabel))
        user.push("Merge")
        user.settle()
    collection = user.session.collection
    for key, disputed in (("Ctrl+Z", 1), ("Ctrl+Shift+Z", 3)):
        user.press(key)
        assert len(disputes.disputed_frames(collection)) == disputed
    assert user.session.overview.reviewed == 3

    user.press("Ctrl+J")
    page = user.window.workspace.currentWidget()
    assert isinstance(page, DisputesPage)

    def press(key):
        user.wait(lambda: page.is_settled)
        user.press(key)
        user.wait(lambda: page.is_settled)

    press("2")
    frame, (one, other) = page.stage.dispute.frame, page.stage.dispute.annotations
    assert page.stage.working == other
    rows, columns = page.stage.pictures.box
    y, x = np.argwhere(other.iris_mask() & ~one.iris_mask()).mean(0)
    QTest.mouseClick(page.eye, Qt.MouseButton.LeftButton, pos=user.place((x - columns.start, y - rows.start), page.eye))
    press("Return")
    assert np.array_equal(collection.annotation(frame).iris_mask(), one.iris_mask() & other.iris_mask())
    assert (collection.review(frame), len(page.queue)) == ("accepted", 2)
    press("Del")
    press("Ctrl+Z")
    assert len(page.queue) == 2
    press("0")
    press("F2")
    assert user.window.workspace.is_reviewing
    user.press("Return", "Ctrl+J")
    user.push("Settle all these")
    user.wait(lambda: not page.queue)

    user.choose("Progress and agreement…")
    user.dialog()
    user.push("Close")
    assert {(own.marking, own.frames) for own in team_report(collection).agreement if own.label == "iris"} == {
        ("not blind", 2)
    }
    finish("Publish…", "Publish")
    assert "Published 6 masks" in user.dialog(QMessageBox).text()


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE revisions SET time = 'noon'",
        "UPDATE settings SET value = '7'",
        "INSERT INTO settings VALUES ('', 'group_size', '[]')",
        "INSERT INTO settings VALUES ('', 'habits', '\"[[1], [2]]\"')",
        "DROP TABLE files",
    ],
)
def test_a_damaged_share_does_not_open(collection, tmp_path, damage):
    paint(collection, "a/1.png")
    (share,) = share_out(collection, tmp_path, ["first"])
    with closing(sqlite3.connect(share)) as connection:
        connection.executescript(damage)
    with pytest.raises(UserError, match="is damaged"):
        Collection(collection.folder, share)
