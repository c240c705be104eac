"""Work stays with its picture, whatever becomes of files and folders."""

import os
import shutil
import sqlite3
from contextlib import closing, nullcontext
from dataclasses import replace

import numpy as np
import pytest

from iris_core import Collection, Evaluation, Label, UserError, evaluate, export
from iris_core.cli.main import main
from iris_core.dataset import content
from iris_core.editing.painting import Draft, Ink
from iris_core.methods import analysis
from iris_core.project import backups, contents, database, location, results
from iris_core.project.cache import CACHE_FILE
from iris_core.project.database import STORE_FILE
from iris_core.workflows import past, review
from iris_core.workflows.copying import Copy, take_copies
from tests.eyes import as_archived, load, paint, render, rows_of, save, swap


@pytest.fixture
def archive(tmp_path):
    """Files of one size and time, with a/1.bmp corrected and accepted."""
    folder = tmp_path / "archive"
    for eye, name in enumerate("ab"):
        for frame in range(3):
            as_archived(folder / name / f"{frame + 1}.bmp", render(eye, frame).pixels)
    with Collection(folder) as collection:
        paint(collection, "a/1.bmp")
        collection.apply(review.accept(collection, collection.frames["a/1.bmp"]))
    return folder


def exported(folder, project=None):
    out = folder.with_name(f"{folder.name}-out")
    with Collection(folder, project, read_only=True) as collection:
        export(collection, out, products=("masks",), with_rejected=True)
    return {image: row | {"mask": load(out / row["mask"]).tobytes()} for image, row in rows_of(out).items()}


def with_review(rows, wanted):
    return [image for image, row in rows.items() if row["review"] == wanted]


def copied(folder):
    """As another machine would have it: no file keeps its identity."""
    return shutil.copytree(folder, folder.with_name(f"{folder.name}-copy"))


@pytest.mark.parametrize("travel", [lambda folder: folder, copied])
@pytest.mark.parametrize("swapped", [("a/1.bmp", "b/2.bmp", "b/2.bmp"), ("a", "b", "b/1.bmp")])
def test_swapped_names_take_their_work_along(archive, travel, swapped):
    mask = exported(archive)["a/1.bmp"]["mask"]
    swap(archive / swapped[0], archive / swapped[1])
    rows = exported(travel(archive))
    assert with_review(rows, "accepted") == [swapped[2]]
    assert rows[swapped[2]]["mask"] == mask != rows["a/1.bmp"]["mask"]
    assert not any("changed" in row["problem"] for row in rows.values())


def test_a_dab_on_a_replaced_picture_accepts_nothing(archive):
    as_archived(archive / "a/1.bmp", render(0, 9).pixels)
    with Collection(archive) as collection:
        frame = collection.frames["a/1.bmp"]
        assert collection.annotation(frame) == collection.proposal(frame).annotation
        paint(collection, "a/1.bmp")
    row = exported(archive)["a/1.bmp"]
    assert (row["review"], "has changed" in row["problem"]) == ("proposed", True)
    with Collection(archive) as collection:
        frame = collection.frames["a/1.bmp"]
        earlier = next(state for state in past.past_states(collection, frame) if state.is_of_another_picture)
        collection.apply(past.restore(collection, frame, earlier))
        assert (collection.review(frame), collection.annotation(frame).mask_origin) == ("proposed", "copy")
        collection.apply(review.accept(collection, frame))
    assert "has changed" not in exported(archive)["a/1.bmp"]["problem"]


def test_replaced_pictures_lose_their_rejection_and_pin_and_are_flagged(archive):
    with Collection(archive) as collection:
        collection.apply(review.reject(collection, collection.frames["b/1.bmp"]))
        collection.apply(review.toggle_pin(collection, collection.sequences[1], collection.frames["b/2.bmp"]))
    for number in (1, 2):
        as_archived(archive / f"b/{number}.bmp", render(1, 6 + number).pixels)
    rows = exported(archive)
    for row in (rows["b/1.bmp"], rows["b/2.bmp"]):
        assert (row["review"], row["pinned"], "has changed" in row["problem"]) == ("proposed", "0", True)


@pytest.mark.parametrize("keeps_stamp", [False, True])
def test_a_picture_that_changes_while_open_is_not_exported_as_accepted(archive, tmp_path, monkeypatch, keeps_stamp):
    if keeps_stamp:  # as on a file system without change times
        for module in ("scan", "content"):
            monkeypatch.setattr(f"iris_core.dataset.{module}.stamp_of", lambda status: f"{status.st_size}-0-0-0")
        monkeypatch.setattr(contents, "stamp_of", content.stamp_of)
    with Collection(archive) as collection:
        collection.annotation(collection.frames["a/1.bmp"])
        as_archived(archive / "a/1.bmp", render(0, 9).pixels)
        assert export(collection, tmp_path / "out").accepted == 0
    assert "has changed" in rows_of(tmp_path / "out")["a/1.bmp"]["problem"]


def test_a_change_past_the_head_of_a_large_file_counts(archive, monkeypatch):
    monkeypatch.setattr(content, "_HEAD_BYTES", 2000)
    shutil.rmtree(archive / ".iris-gui")
    with Collection(archive) as collection:
        collection.apply(review.accept(collection, collection.frames["a/1.bmp"]))
    data = (archive / "a/1.bmp").read_bytes()
    (archive / "a/1.bmp").write_bytes(data[:-500] + bytes(500))
    assert not with_review(exported(archive), "accepted")


def renamed_folder(folder):
    (folder / "b").rename(folder / "c")
    return folder


@pytest.mark.parametrize("make_twin", [shutil.copy2, os.link])
@pytest.mark.parametrize("travel", [lambda f: f, copied, renamed_folder, lambda f: copied(renamed_folder(f))])
def test_a_rejection_stays_with_the_copy(archive, travel, make_twin):
    make_twin(archive / "b/1.bmp", archive / "b/twin.bmp")
    with Collection(archive) as collection:
        collection.apply(review.reject(collection, collection.frames["b/twin.bmp"]))
    assert with_review(exported(archive), "rejected") == ["b/twin.bmp"]
    (archive / "b/twin.bmp").unlink()
    (archive / ".iris-gui" / CACHE_FILE).unlink()
    folder = travel(archive)
    assert not with_review(exported(folder), "rejected")
    Collection(folder).close()
    assert not with_review(exported(copied(folder)), "rejected")


def test_an_equal_file_shows_the_marks_but_not_the_verdict(archive):
    shutil.copy2(archive / "a/1.bmp", archive / "b/twin.bmp")
    rows = exported(archive)
    assert (rows["b/twin.bmp"]["mask"], rows["b/twin.bmp"]["review"]) == (rows["a/1.bmp"]["mask"], "proposed")
    with Collection(archive) as collection:
        twin = collection.frames["b/twin.bmp"]
        undo = collection.apply(review.reset(collection, twin))
        assert collection.annotation(twin) == collection.proposal(twin).annotation
        collection.apply(undo)
    assert exported(archive) == rows
    (archive / "a/1.bmp").unlink()
    assert exported(archive)["b/twin.bmp"]["mask"] == rows["a/1.bmp"]["mask"]


def test_two_collections_share_a_project(tmp_path):
    folders = [as_archived(tmp_path / f"set{eye}/a/1.bmp", render(eye).pixels).parents[1] for eye in range(2)]
    masks = []
    for number, folder in enumerate(folders):
        with Collection(folder, tmp_path / "project") as collection:
            assert collection.sequences[0].eye == "a"
            collection.configure(manifest={"a/1.bmp": f"eye {number}"})
            masks.append((paint(collection, "a/1.bmp").iris_mask() * np.uint8(255)).tobytes())
    for number, folder in enumerate(folders):
        row = exported(folder, tmp_path / "project")["a/1.bmp"]
        assert (row["mask"], row["eye"], row["problem"]) == (masks[number], f"eye {number}", "")


def test_a_moved_collection_keeps_its_settings_in_a_project_elsewhere(archive, tmp_path):
    with Collection(archive, tmp_path / "project") as collection:
        collection.configure(manifest={"a/1.bmp": "listed"})
    moved = archive.rename(tmp_path / "moved")
    for _ in range(2):
        with Collection(moved, tmp_path / "project") as collection:
            assert collection.sequences[0].eye == "listed"


def test_readers_of_a_read_only_share_see_later_work(archive, monkeypatch, user_data):
    def as_visitor(action):
        with monkeypatch.context() as patch:
            writable = location._is_writable
            patch.setattr(location, "_is_writable", lambda path: not path.is_relative_to(archive) and writable(path))
            return action()

    def reject(image):
        with Collection(archive) as collection:
            collection.apply(review.reject(collection, collection.frames[image]))

    def owner_rejects(image):
        with Collection(archive, archive / ".iris-gui") as collection:
            collection.apply(review.reject(collection, collection.frames[image]))

    assert with_review(as_visitor(lambda: exported(archive)), "accepted") == ["a/1.bmp"]
    assert not list(user_data.rglob(STORE_FILE))
    owner_rejects("b/1.bmp")
    as_visitor(lambda: reject("b/2.bmp"))
    owner_rejects("b/3.bmp")
    rows = as_visitor(lambda: exported(archive))
    assert with_review(rows, "rejected") == ["b/1.bmp", "b/2.bmp", "b/3.bmp"]
    assert with_review(rows, "accepted") == ["a/1.bmp"]
    assert with_review(exported(archive, archive / ".iris-gui"), "rejected") == ["b/1.bmp", "b/3.bmp"]


def test_work_above_below_or_beside_is_named(archive, tmp_path, capsys):
    project = str(archive / ".iris-gui")
    out = str(tmp_path.with_name(f"{tmp_path.name}-out"))
    for arguments in ([archive / "a"], [tmp_path], [archive, "--project", tmp_path / "mistyped"]):
        assert main(["export", str(arguments[0]), out, *map(str, arguments[1:])]) == 0
        said = capsys.readouterr().err
        assert project in said
        assert "no saved work" in said
    with Collection(archive, tmp_path / "mistyped") as collection:
        assert "A new project starts" in collection.notices[-1]
    assert main(["export", str(archive), out]) == 0
    assert not capsys.readouterr().err
    assert with_review(exported(archive / "a", project), "accepted") == ["1.bmp"]


def test_a_missing_project_file_offers_its_backup(archive):
    path = archive / ".iris-gui" / STORE_FILE
    path.unlink()
    for read_only in (True, False):
        with pytest.raises(backups.DamagedProjectError, match="is missing") as caught:
            Collection(archive, read_only=read_only)
    backups.restore(caught.value)
    assert with_review(exported(archive), "accepted") == ["a/1.bmp"]
    path.unlink()
    kept = backups.backups_of(path)
    backups.start_anew(backups.DamagedProjectError(path))
    Collection(archive).close()
    assert len(list(path.parent.glob("backups-until-*/*.sqlite"))) == len(kept) > 0


@pytest.mark.parametrize("travel", [lambda folder: folder, copied])
def test_renamed_folders_keep_the_manifest_and_moves_by_hand(archive, travel):
    with Collection(archive) as collection:
        collection.configure(manifest={"b/2.bmp": "listed", "b/3.bmp": "listed"})
        collection.apply(review.move(collection, [collection.frames["b/1.bmp"]], "a"))
    (archive / "a").rename(archive / "left")
    (archive / "b").rename(archive / "right")
    folder = travel(archive)
    for _ in range(2):
        assert [row["eye"] for row in exported(folder).values()] == ["left"] * 4 + ["listed"] * 2
        Collection(folder).close()


def test_an_edit_and_an_undo_during_a_comparison_cache_no_wrong_verdict(collection, monkeypatch):
    sequence, judge = collection.sequences[0], results.judge
    right = collection.compare(sequence).verdicts
    winner = next(frame for frame, verdict in zip(sequence.frames, right, strict=True) if verdict.chosen)
    analysis_of, undo = collection.results.analysis, []

    def edit_meanwhile(*arguments):
        if not undo:
            undo.append(collection.apply(review.reject(collection, winner)))
        return analysis_of(*arguments)

    def undo_meanwhile(*arguments, **options):
        collection.apply(undo[0])
        return judge(*arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(collection.results, "analysis", edit_meanwhile)
        patch.setattr(results, "judge", undo_meanwhile)
        collection.results._recent.clear()
        collection.compare(sequence)
    assert collection.cached_verdicts(sequence) == right


def test_a_changed_quality_table_is_read_again(collection, tmp_path):
    def choose(best):
        table.write_text("image,quality\n" + "".join(f"{i},{90 if i == best else 20}\n" for i in collection.frames))
        os.utime(table, (0, 0))

    table = tmp_path / "quality.csv"
    choose("a/2.png")
    collection.configure(quality_file=str(table), strategy="max-quality")
    for index, best in ((1, "a/2.png"), (4, "a/5.png")):
        choose(best)
        assert collection.verdicts(collection.sequences[0])[index].chosen


def test_doubt_outlasts_freezing_and_copying(folder):
    save(folder / "a/7.png", render(0, 7, openness=0.5, blur=3.0).pixels)
    with Collection(folder) as collection:
        sequence, frame = collection.sequences[0], collection.frames["a/7.png"]
        doubt = collection.verdicts(sequence)[6].doubt
        collection.apply(review.accept(collection, frame))
        assert collection.verdicts(sequence)[6].doubt == 0 < doubt
        collection.apply(review.reopen(collection, frame))
    (folder / ".iris-gui" / CACHE_FILE).unlink()
    with Collection(folder) as collection:
        sequence = collection.sequences[0]
        assert collection.verdicts(sequence)[6].doubt == doubt
        draft = Draft(collection.annotation(frame), collection.picture(frame).grey)
        draft.stroke(np.array([draft.annotation.ring.to_image(4.7, 0.4)]), 3, Ink(Label.GLINT))
        copy = replace(draft.finished(), origin="copy", mask_origin="copy")
        collection.apply(take_copies(collection, [Copy(frame, copy, None)]))
        assert collection.verdicts(sequence)[6].doubt == pytest.approx(doubt, rel=0.2)


def test_imported_circles_bring_no_truth_and_keep_their_doubt(folder, tmp_path):
    ring = render(0).ring
    numbers = ",".join(str(getattr(boundary, key)) for boundary in (ring.pupil, ring.limbus) for key in "xyr")
    (tmp_path / "c.csv").write_text(f"image,pupil_x,pupil_y,pupil_r,iris_x,iris_y,iris_r\na/1.png,{numbers}\n")
    assert main(["import", str(folder), str(tmp_path / "c.csv"), "--accept", "--author", "second"]) == 0
    row = exported(folder)["a/1.png"]
    assert (row["ring_origin"], row["mask_origin"], row["author"]) == ("import", "model", "second")
    assert float(row["doubt"]) > 0
    with Collection(folder) as collection:
        assert not evaluate(collection).figures["masks"]


def ruin(path, table, column):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(f"UPDATE {table} SET {column} = substr({column}, 1, length({column}) - 9)")


def test_damaged_masks_come_back_from_a_backup_or_are_named(archive):
    sound = exported(archive)
    ruin(archive / ".iris-gui" / CACHE_FILE, "results", "value")
    ruin(archive / ".iris-gui" / STORE_FILE, "annotations", "painted")
    assert exported(archive) == sound
    shutil.rmtree(archive / ".iris-gui/backups")
    row = exported(archive)["a/1.bmp"]
    assert (row["review"], "damaged" in row["problem"]) == ("proposed", True)


def test_a_failed_opening_leaves_no_lock(archive):
    def cancel(*arguments):
        raise UserError("stop")

    folder = copied(archive)  # so its marked files have to be read
    with pytest.raises(UserError, match="stop"):
        Collection(folder, progress=cancel)
    Collection(folder).close()


def test_commits_are_synced_to_outlast_a_power_cut(archive):
    with database.connect(archive / ".iris-gui" / STORE_FILE) as connection:
        assert connection.execute("PRAGMA synchronous").fetchone() == (3,)


def test_a_new_matcher_does_not_segment_again(folder, monkeypatch):
    monkeypatch.setattr(results, "_later_keys", lambda job, annotation: ("other", "keys"))
    monkeypatch.setattr(analysis, "proposal_by", None)
    with Collection(folder) as collection:
        assert collection.analysis(collection.frames["a/1.png"]).template


def test_a_visit_makes_one_revision_and_any_state_restores(folder):
    with Collection(folder) as collection:
        frame = collection.frames["a/1.png"]
        first = [paint(collection, "a/1.png", angle / 10) for angle in range(30)][-1]
        collection.apply(review.accept(collection, frame))
        collection.end_visit()
        second = paint(collection, "a/1.png", 4)
        collection.apply(review.reset(collection, frame))
    with database.connect(folder / ".iris-gui" / STORE_FILE) as connection:
        assert connection.execute("SELECT count(*) FROM annotations").fetchone() == (2,)
    with Collection(folder, author="second") as collection:
        states = past.past_states(collection, frame)
        assert [state.deed for state in states] == ["Reset", "Edited", "Accepted", "Edited"]
        for state, expected in zip(
            states[1:], [(second, "accepted"), (first, "accepted"), (first, "proposed")], strict=True
        ):
            collection.apply(past.restore(collection, frame, state))
            assert (collection.annotation(frame), collection.review(frame)) == expected
        assert [state.revision.author for state in past.past_states(collection, frame)].count("second") == 3


def test_renumbered_files_keep_their_marks_in_a_copy(archive):
    mask = exported(archive)["a/1.bmp"]["mask"]
    for number in (3, 2, 1):
        (archive / f"a/{number}.bmp").rename(archive / f"a/{number + 1}.bmp")
    rows = exported(copied(archive))
    assert (with_review(rows, "accepted"), rows["a/2.bmp"]["mask"]) == (["a/2.bmp"], mask)


@pytest.mark.parametrize("overwritten", ["b/1.bmp", "b/2.bmp"])
def test_a_deleted_picture_that_returns_over_another_while_open_gets_its_work(archive, overwritten):
    with Collection(archive) as collection:
        for image in ("a/2.bmp", "b/1.bmp"):
            collection.apply(review.reject(collection, collection.frames[image]))
        collection.apply(review.set_note(collection, collection.frames["a/2.bmp"], "returned"))
        collection.picture_id(collection.frames["b/2.bmp"])
        content = (archive / "a/2.bmp").read_bytes()
        (archive / "a/2.bmp").unlink()
        collection.verify()
        (archive / overwritten).write_bytes(content)
        collection.verify()
        assert collection.state(collection.frames[overwritten]).note == "returned"


@pytest.mark.parametrize("is_replaced", [False, True])
def test_only_a_real_change_during_an_export_stops_it(archive, tmp_path, is_replaced):
    def meddle(stage, done, total):
        if stage == "Writing" and not done:
            as_archived(archive / "a/1.bmp", render(0, 9 if is_replaced else 0).pixels)

    stopped = pytest.raises(UserError, match="changed while") if is_replaced else nullcontext()
    with Collection(archive) as collection, stopped:
        assert export(collection, tmp_path / "out", products=("masks",), progress=meddle).accepted == 1


def test_truth_on_which_the_network_is_doubted_is_still_scored(collection, tmp_path):
    for frame, shift in enumerate((0, 0, 60)):
        save(tmp_path / f"truth/a/{frame + 1}.png", np.roll(render(0, frame).visible_iris, shift, 1))
    report = evaluate(collection, Evaluation(truth=tmp_path / "truth"))
    assert report.figures["masks"][0]["frames"] == 3
    assert [row[0] for row in report.sections["Masks"][-1].rows] == ["a/3.png"]
