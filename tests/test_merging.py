"""The laws of merging, and files from other people."""

import itertools
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from iris_core import Collection, UserError, export, merge, undo_merge
from iris_core.cli.main import main
from iris_core.project import database
from iris_core.project.cache import CACHE_FILE
from iris_core.project.database import STORE_FILE
from iris_core.workflows import review
from iris_core.workflows.teamwork import disputes
from tests.eyes import paint, render, rows_of, save

DEEDS = {
    "accept": review.accept,
    "reject": review.reject,
    "reset": review.reset,
    "note": lambda collection, frame: review.set_note(collection, frame, f"by {collection.author}"),
    "tag": lambda collection, frame: review.set_tags(collection, frame, [collection.author]),
    "move": lambda collection, frame: review.move(collection, [frame], collection.author),
    "pin": lambda collection, frame: review.changed(collection, frame, "pin", pinned=True),
}


def do(collection, deed, image="a/1.png"):
    if deed == "paint":
        paint(collection, image, angle=4 + len(collection.author) / 3 + len(collection.store.threads) / 50)
    elif (deed, collection.review(collection.frames[image])) != ("accept", "disputed"):
        collection.apply(DEEDS[deed](collection, collection.frames[image]))


def opened(folder, top, name):
    if not (top / name).exists():
        (top / name).mkdir()
        shutil.copy(folder / ".iris-gui" / CACHE_FILE, top / name)
    return Collection(folder, top / name, author=name)


def revisions_of(collection):
    return {revision for thread in collection.store.threads.values() for revision in thread.values()}


@pytest.fixture
def work(folder, tmp_path):
    def work(name, *deeds, after=(), image="a/1.png"):
        with opened(folder, tmp_path, name) as collection:
            for other in after:
                merge(collection, tmp_path / other)
            for deed in deeds:
                do(collection, deed, image)
            return collection.state(collection.frames[image])

    return work


PEOPLE = ("x", "yy", "zzz")
STEPS = st.tuples(st.sampled_from(PEOPLE), st.sampled_from([*DEEDS, "paint", "accept", *PEOPLE]), st.integers(1, 2))


@settings(max_examples=12)
@given(st.lists(STEPS, min_size=5, max_size=14))
def test_order_does_not_matter_and_twice_changes_nothing(analysed_original, steps):
    with tempfile.TemporaryDirectory() as scratch:
        top = Path(scratch)
        people = {name: opened(analysed_original, top, name) for name in PEOPLE}
        for name, deed, number in steps:
            if deed in PEOPLE:
                people[deed].store.flush()
                merge(people[name], top / deed)
            else:
                do(people[name], deed, f"a/{number}.png")
        for collection in people.values():
            collection.close()
        everything = {own.id for collection in people.values() for own in revisions_of(collection)}
        outcomes = []
        for order in list(itertools.permutations(PEOPLE))[::2]:
            with opened(analysed_original, top, "".join(order)) as collection:
                for name in order:
                    merge(collection, top / name)
                assert all(merge(collection, top / name).is_empty for name in order)
                assert {own.id for own in revisions_of(collection)} == everything
                outcomes.append((collection.binding.states, [own.frames for own in collection.sequences]))
        with opened(analysed_original, top, "x") as collection:
            before = collection.binding.states, revisions_of(collection)
            merges = [merge(collection, top / name) for name in PEOPLE[1:]]
            assert (collection.binding.states, [own.frames for own in collection.sequences]) == outcomes[0]
            for _ in (own for own in merges if not own.is_empty):
                undo_merge(collection)
            assert (collection.binding.states, revisions_of(collection)) == before
        assert outcomes[0] == outcomes[1] == outcomes[2]


@pytest.mark.parametrize(
    ("first", "second", "outcome"),
    [
        (["accept"], ["accept"], "accepted"),
        (["reject"], ["paint", "reject"], "rejected"),
        (["paint", "accept"], ["accept"], "disputed"),
        (["accept"], ["reject"], "disputed"),
        (["accept"], ["paint"], "disputed"),
        (["paint", "accept"], ["note", "pin", "move"], "accepted"),
        (["paint", "accept"], ["paint", "reset"], "accepted"),
    ],
)
def test_two_peoples_verdicts(work, folder, tmp_path, first, second, outcome):
    work("x", *first)
    work("yy", *second)
    before = (tmp_path / "yy" / STORE_FILE).read_bytes()
    assert main(["merge", str(folder), str(tmp_path / "yy"), "--project", str(tmp_path / "x")]) == 0
    assert (tmp_path / "yy" / STORE_FILE).read_bytes() == before
    with Collection(folder, tmp_path / "x", read_only=True) as collection:
        assert export(collection, tmp_path / "out").accepted == (outcome == "accepted")
    assert rows_of(tmp_path / "out")["a/1.png"]["review"] == outcome


def test_work_that_continues_anothers_replaces_it(work):
    work("x", "paint", "accept")
    continued = work("yy", "paint", after=["x"])
    assert work("x", after=["yy"]) == continued
    assert (continued.review, continued.author) == ("accepted", "yy")


def test_notes_tags_pins_and_moves_all_arrive(work, folder, tmp_path):
    work("x", "note", "tag", "move")
    work("yy", "note", "tag", "move", "pin")
    with opened(folder, tmp_path, "yy") as collection:
        collection.configure(manifest={"b/1.png": "listed"})
        collection.remember("tags", [{"name": "yy", "key": "7"}])
    with opened(folder, tmp_path, "x") as collection:
        remarks = merge(collection, tmp_path / "yy").remarks
        state = collection.state(collection.frames["a/1.png"])
        assert (state.note, state.tags, state.pinned, state.eye) == ("by x | by yy", ("x", "yy"), True, "yy")
        assert (collection.settings.manifest, collection.recall("tags")[0]["name"]) == ({"b/1.png": "listed"}, "yy")
    assert remarks == ["a/1.png was moved to x and to yy. The later, yy, holds."]


def test_a_dispute_outlasts_a_note_and_a_settlement_travels(work, folder, tmp_path):
    work("x", "paint", "accept")
    work("yy", "paint", "accept")
    assert work("zzz", "note", after=["x", "yy"]).review == "disputed"
    with opened(folder, tmp_path, "zzz") as collection:
        frame = collection.frames["a/1.png"]
        dispute = disputes.dispute_on(collection, frame)
        with pytest.raises(UserError, match="Settle the dispute"):
            review.accept(collection, frame)
        assert [version.state.author for version in dispute.versions] == ["x", "yy"]
        undo = collection.apply(disputes.settle(collection, dispute, dispute.annotations[0]))
        collection.apply(undo)
        assert disputes.dispute_on(collection, frame) == dispute
        collection.apply(disputes.settle_above(collection, 0.9))
    assert work("x", after=["zzz"]).review == work("yy", after=["zzz"]).review == "accepted"


def test_undoing_a_merge_keeps_frames_that_were_worked_on_since(work, folder, tmp_path, capsys):
    for image in ("a/1.png", "a/2.png"):
        work("yy", "accept", image=image)
    work("x", "paint", after=["yy"])
    assert main(["merge", str(folder), "--undo", "--project", str(tmp_path / "x")]) == 0
    assert "stays on 1 frame" in capsys.readouterr().out
    assert (work("x").review, work("x", image="a/2.png").review) == ("accepted", "proposed")


def test_work_on_absent_pictures_waits_for_them(work, folder, tmp_path):
    work("yy", "accept")
    aside = (folder / "a/1.png").rename(tmp_path / "aside.png")
    save(folder / "a/1.png", render(0, 9).pixels)
    with opened(folder, tmp_path, "x") as collection:
        assert "lacks" in merge(collection, tmp_path / "yy").remarks[0]
        assert not collection.has_work
        assert not collection.snapshot(collection.frames["a/1.png"]).has_changed
    aside.rename(folder / "b/back.png")
    assert work("x", image="b/back.png").review == "accepted"


def test_a_project_of_format_1_merges_unchanged(tmp_path):
    old = shutil.copytree(Path(__file__).with_name("data") / "format-1-full", tmp_path / "old")
    before = (old / "project" / STORE_FILE).read_bytes()
    with Collection(old / "eyes") as collection:
        merge(collection, old / "project")
        assert merge(collection, old / "project").is_empty
        rows = json.loads((old / "rows.json").read_text("utf-8"))
        assert all(collection.review(frame) == rows[image]["review"] for image, frame in collection.frames.items())
    assert (old / "project" / STORE_FILE).read_bytes() == before


@pytest.mark.parametrize(
    "damage",
    [
        "PRAGMA user_version = 99",
        "UPDATE annotations SET painted = x'00'",
        "DELETE FROM annotations",
        "UPDATE revisions SET review = 'splendid'",
        "UPDATE revisions SET time = 'noon'",
        "UPDATE revisions SET tags = '{'",
        "UPDATE revisions SET note = x'ff'",
        "UPDATE revisions SET picture = 'x#y'",
        "UPDATE revisions SET shape = 'another'",
        "UPDATE places SET name = x'ff'",
        "INSERT INTO settings VALUES ('', 'classes', '[1]')",
        "INSERT INTO settings VALUES ('', 'assignment', '7')",
        "DROP TABLE places; CREATE VIEW places AS SELECT 1, 2, 3",
    ],
)
def test_damaged_or_newer_files_are_refused(work, folder, tmp_path, damage):
    work("yy", "paint", "accept")
    shutil.rmtree(tmp_path / "yy/backups")
    with closing(sqlite3.connect(tmp_path / "yy" / STORE_FILE)) as connection:
        connection.executescript(damage)
    with opened(folder, tmp_path, "x") as collection:
        with pytest.raises(UserError, match="newer release" if "user_version" in damage else "is damaged"):
            merge(collection, tmp_path / "yy")
        assert not collection.store.threads


@pytest.mark.parametrize("other", ["a/1.png", "a", "nowhere"])
def test_what_is_no_project_is_named(collection, other):
    with pytest.raises(UserError, match=r"no project|does not exist"):
        merge(collection, collection.folder / other)


@pytest.mark.skipif(os.name != "posix", reason="causes the fault with POSIX calls")
@pytest.mark.parametrize("tables_written", [1, 3])
def test_a_killed_merge_leaves_nothing(work, folder, tmp_path, tables_written):
    work("yy", "paint", "accept")
    work("x", "reject", image="b/1.png")
    script = f"""
import os, sys
from iris_core import Collection, merge
from iris_core.project import database
collection, put, written = Collection(sys.argv[1], sys.argv[2]), database.put, []
collection.store.flush()
def put_then_die(connection, table, rows):
    put(connection, table, rows)
    written.append(table)
    if len(written) == {tables_written}:
        os.kill(os.getpid(), 9)
database.put = put_then_die
merge(collection, sys.argv[3])
collection.close()
"""
    assert subprocess.run([sys.executable, "-c", script, folder, tmp_path / "x", tmp_path / "yy"]).returncode == -9
    with opened(folder, tmp_path, "x") as collection:
        assert (list(collection.binding.states), collection.recall("merges")) == (["b/1.png"], None)
    with database.connect(tmp_path / "x" / STORE_FILE) as connection:
        assert connection.execute("SELECT count(*) FROM annotations").fetchone() == (0,)
