"""No work is lost. Each fault is caused for real."""

import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import psutil
import pytest

from iris_core import Collection, UserError, analyse_all, export
from iris_core.cli.main import main
from iris_core.errors import CancelledError, ProjectBusyError
from iris_core.methods.analysis import Job
from iris_core.project import backups, database, location
from iris_core.project.cache import CACHE_FILE
from iris_core.project.database import STORE_FILE
from iris_core.workflows import review
from tests.eyes import paint, render, rows_of, save
from tests.soak import kill_repeatedly

posix_only = pytest.mark.skipif(os.name != "posix", reason="causes the fault with POSIX calls")


def stored(folder, image, project=None):
    with Collection(folder, project, read_only=True) as collection:
        return collection.annotation(collection.frames[image])


@pytest.fixture
def painted(folder):
    with Collection(folder) as collection:
        annotation = paint(collection, "a/1.png")
        collection.apply(review.accept(collection, collection.frames["a/1.png"]))
    return annotation


def test_kill_keeps_every_saved_edit(tmp_path):
    for saved, held in kill_repeatedly(tmp_path, 3):
        assert held >= saved > 0


@posix_only
def test_workers_end_with_a_killed_run():
    script = (
        "import time; from iris_core.pool import in_parallel\n"
        "for _ in in_parallel(time.sleep, [0, 60], 1): print(flush=True)"
    )
    with psutil.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as run:
        run.stdout.readline()
        helpers = run.children()
        run.kill()
        run.communicate(timeout=30)  # it returns once no helper holds the pipe
    assert helpers


def test_full_disk_keeps_edits_and_retries(collection):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        annotation = paint(collection, "a/1.png")
        with pytest.raises(UserError, match="not saved"):
            collection.close()
        assert collection.annotation(collection.frames["a/1.png"]) == annotation
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert collection.store.flush()
    assert stored(collection.folder, "a/1.png") == annotation


@contextmanager
def as_ordinary_user():
    was = os.geteuid()
    os.seteuid(was or 65534)
    try:
        yield
    finally:
        os.seteuid(was)


@posix_only
def test_read_only_folder_gets_a_project_elsewhere_and_finds_it_again(monkeypatch):
    with tempfile.TemporaryDirectory() as name:
        top = Path(name)
        top.chmod(0o777)
        monkeypatch.setattr(location, "user_data_folder", lambda: top / "data")
        folder = save(top / "eyes/1.png", render(0).pixels).parent
        folder.chmod(0o555)
        with as_ordinary_user():
            project = location.locate(folder).project
        assert project.is_relative_to(top / "data")
        with Collection(folder, project) as collection:
            annotation = paint(collection, "1.png")
        assert stored(folder, "1.png") == annotation
        assert [path.name for path in folder.iterdir()] == ["1.png"]


def test_second_writer_is_refused_and_a_batch_run_only_reads(collection, tmp_path):
    paint(collection, "a/1.png")
    collection.store.flush()
    before = collection.store.path.read_bytes()
    with pytest.raises(ProjectBusyError):
        Collection(collection.folder)
    assert main(["export", str(collection.folder), str(tmp_path / "out"), "--strategy", "screened"]) == 0
    assert rows_of(tmp_path / "out")["a/1.png"]["edited"] == "1"
    assert collection.store.path.read_bytes() == before


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:5000], lambda data: data[:4096] + b"?" * 24576]
)
def test_damaged_project_is_kept_and_its_backup_restores(folder, painted, damage):
    path = folder / ".iris-gui" / STORE_FILE
    path.write_bytes(ruined := damage(path.read_bytes()))
    with pytest.raises(backups.DamagedProjectError) as caught:
        Collection(folder)
    assert backups.restore(caught.value).read_bytes() == ruined
    assert stored(folder, "a/1.png") == painted


def test_newer_project_is_refused_untouched(folder, painted):
    path = folder / ".iris-gui" / STORE_FILE
    with closing(sqlite3.connect(path)) as connection:
        connection.execute(f"PRAGMA user_version = {database.FORMAT_VERSION + 1}")
    before = path.read_bytes()
    with pytest.raises(UserError, match="newer release"):
        Collection(folder)
    assert path.read_bytes() == before


def test_work_follows_a_moved_collection_and_renamed_files(folder, painted, tmp_path):
    moved = shutil.copytree(folder, tmp_path / "moved", copy_function=shutil.copyfile)
    assert stored(moved, "a/1.png") == painted
    (moved / "a/1.png").rename(moved / "b/renamed.png")
    (moved / "a/2.png").rename(moved / "a/1.png")
    with Collection(moved) as collection:
        assert collection.review(collection.frames["b/renamed.png"]) == "accepted"
        assert collection.state(collection.frames["a/1.png"]).is_untouched
    assert stored(moved, "b/renamed.png") == painted


def test_changed_picture_is_flagged_and_no_ground_truth(folder, painted, tmp_path):
    original = (folder / "a/1.png").read_bytes()
    save(folder / "a/1.png", render(0, 9).pixels)
    with Collection(folder) as collection:
        export(collection, tmp_path / "out")
    row = rows_of(tmp_path / "out")["a/1.png"]
    assert "has changed" in row["problem"]
    assert row["review"] == "proposed"
    (folder / "a/1.png").write_bytes(original)
    with Collection(folder) as collection:
        assert collection.review(collection.frames["a/1.png"]) == "accepted"


def test_new_method_and_lost_cache_change_no_work(folder, painted):
    with Collection(folder) as collection:
        accepted, untouched = (collection.annotation(collection.frames[f"a/{n}.png"]) for n in (2, 3))
        collection.apply(review.accept(collection, collection.frames["a/2.png"]))
        collection.configure(clustering={"k": 2})
    (folder / ".iris-gui" / CACHE_FILE).write_bytes(b"ruined" * 999)
    assert [stored(folder, f"a/{n}.png") for n in (1, 2)] == [painted, accepted]
    assert stored(folder, "a/3.png").painted != untouched.painted


def test_analysis_resumes_and_computes_nothing_twice(folder, tmp_path, monkeypatch):
    def stop(stage, done, total):
        if done >= 8:
            raise CancelledError

    computed, begun = [], Job.begun
    monkeypatch.setattr(Job, "begun", lambda job, *rest: computed.append(job.frame.image) or begun(job, *rest))
    with Collection(folder, tmp_path / "project") as collection, pytest.raises(CancelledError):
        analyse_all(collection, progress=stop, focus=lambda: 2)
    assert computed[0] == "c/1.png"
    for _ in range(2):
        with Collection(folder, tmp_path / "project") as collection:
            analyse_all(collection)
    assert sorted(computed) == list(collection.frames)


def test_a_closed_project_does_not_open_its_cache_again(folder):
    with Collection(folder) as collection:
        pass
    (collection.project / "cache.sqlite").unlink()
    assert collection.analysis(collection.frames["a/1.png"]).template
    assert not (collection.project / "cache.sqlite").exists()
