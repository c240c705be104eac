"""Projects that earlier releases saved. Those in tests/data were written by the release of their format."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from iris_core import Collection, Label, export
from iris_core.project import backups, database, migration
from iris_core.project.database import STORE_FILE
from iris_core.workflows.past import past_states
from iris_core.workflows.teamwork.disputes import dispute_on
from tests.eyes import load, paint, rows_of

DATA = Path(__file__).with_name("data")


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(DATA / "format-1-full", tmp_path / "old")


def assert_whole(collection, old, out):
    export(collection, out, products=("classes",), with_rejected=True)
    rows = rows_of(out)
    for image, expected in json.loads((old / "rows.json").read_text("utf-8")).items():
        assert {name: rows[image][name] for name in expected} == expected
    for image, classes in np.load(old / "classes.npz").items():
        assert np.array_equal(load(out / f"classes/{image}.png"), classes)
    assert collection.settings.strategy == "screened"


def test_small_project_of_format_1_opens(tmp_path):
    folder = shutil.copytree(DATA / "format-1", tmp_path / "old")
    with Collection(folder / "eyes", folder / "project") as collection:
        first, second = collection.frames.values()
        annotation, state = collection.annotation(first), collection.state(first)
        assert (collection.review(first), state.edited, state.pinned, state.note) == ("accepted", True, True, "глаз")
        assert (collection.review(second), collection.sequences[1].name) == ("rejected", "other")
        assert (collection.settings.strategy, len(annotation.upper_lid)) == ("screened", 3)
        assert annotation.occlusion_mask(Label.OTHER).any()
        assert np.array_equal(annotation.iris_mask(), np.load(folder / "mask.npz")["iris"])


def test_a_reader_uses_format_1_without_writing(old, tmp_path):
    before = (old / "project" / STORE_FILE).read_bytes()
    with Collection(old / "eyes", old / "project", read_only=True) as collection:
        assert_whole(collection, old, tmp_path / "out")
    assert (old / "project" / STORE_FILE).read_bytes() == before
    assert not (old / "project/backups").exists()


def test_a_writer_converts_it_and_keeps_a_backup_for_good(old, tmp_path):
    path = old / "project" / STORE_FILE
    for _ in range(2):
        with Collection(old / "eyes", old / "project") as collection:
            assert_whole(collection, old, tmp_path / "out")
            assert "learnt" in collection.method.name
    assert database.sound_version(path) == database.FORMAT_VERSION
    for angle in range(4):
        with Collection(old / "eyes", old / "project") as collection:
            paint(collection, "b/4.jpg", angle)
    assert [database.sound_version(backup) for backup in backups.backups_of(path)] == [2] * 5 + [1]


def test_origins_are_told_from_what_format_1_knew(old):
    with Collection(old / "eyes", old / "project", read_only=True) as collection:
        images = ("a/1.jpg", "a/2.jpg", "a/4.jpg", "b/1.jpg")
        origins = [collection.annotation(collection.frames[image]).mask_origin for image in images]
    assert origins == ["hand", "model", "copy", "import"]


def test_a_failed_conversion_leaves_the_project_as_it_was(old, tmp_path, monkeypatch):
    def fail(*arguments):
        raise KeyboardInterrupt

    before = (old / "project" / STORE_FILE).read_bytes()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(migration, "changed_aspects", fail)
        Collection(old / "eyes", old / "project")
    assert (old / "project" / STORE_FILE).read_bytes() == before
    with Collection(old / "eyes", old / "project") as collection:
        assert_whole(collection, old, tmp_path / "out")


def test_files_that_changed_before_the_conversion(old):
    first, second = old / "eyes/a/2.jpg", old / "eyes/a/3.jpg"
    second.rename(old / "eyes/a/renamed.jpg")
    shutil.copyfile(old / "eyes/b/4.jpg", first)
    (old / "eyes/a/copy.jpg").unlink()
    with Collection(old / "eyes", old / "project") as collection:
        reviews = [collection.review(collection.frames[f"a/{name}.jpg"]) for name in ("1", "2")]
        assert reviews == ["accepted", "proposed"]
        assert collection.annotation(collection.frames["a/renamed.jpg"]).upper_lid
        assert collection.snapshot(collection.frames["a/2.jpg"]).has_changed


def test_a_damaged_mask_of_format_1_is_named_and_the_rest_opens(old, tmp_path):
    with closing(sqlite3.connect(old / "project" / STORE_FILE)) as connection, connection:
        marks = "(SELECT annotation FROM frames WHERE image = 'a/2.jpg')"
        connection.execute(f"UPDATE annotations SET painted = x'00' WHERE id = {marks}")
    with Collection(old / "eyes", old / "project") as collection:
        export(collection, tmp_path / "out")
    rows = rows_of(tmp_path / "out")
    assert (rows["a/1.jpg"]["review"], rows["a/2.jpg"]["review"]) == ("accepted", "proposed")
    assert "damaged" in rows["a/2.jpg"]["problem"]


def test_a_project_of_format_2_opens(tmp_path):
    saved = shutil.copytree(DATA / "format-2", tmp_path / "saved")
    (saved / "project").rename(saved / "eyes/.iris-gui")
    with Collection(saved / "eyes") as collection:
        assert_whole(collection, saved, tmp_path / "out")
        annotation = collection.annotation(collection.frames["a/1.jpg"])
        assert (len(annotation.ring.pupil.harmonics), list(annotation.layer_masks())) == (3, ["shadow"])
        assert len(dispute_on(collection, collection.frames["a/2.jpg"]).versions) == 2
        assert len(past_states(collection, collection.frames["a/1.jpg"])) == 6


def test_a_move_to_a_folder_that_is_now_joined_with_another_holds(old):
    for part, names in (("train", ("2", "3")), ("test", ("1", "4", "copy"))):
        (old / f"eyes/{part}/a").mkdir(parents=True)
        for name in names:
            (old / f"eyes/a/{name}.jpg").rename(old / f"eyes/{part}/a/{name}.jpg")
    with closing(sqlite3.connect(old / "project" / STORE_FILE)) as connection, connection:
        connection.execute("UPDATE frames SET eye = 'train/a' WHERE eye = 'a'")
    for read_only in (True, False, False):
        with Collection(old / "eyes", old / "project", read_only=read_only) as collection:
            eyes = {frame.image: own.eye for own in collection.sequences for frame in own.frames}
        assert eyes["b/2.jpg"] == eyes["train/a/2.jpg"] == eyes["test/a/1.jpg"]
