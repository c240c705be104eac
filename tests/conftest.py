import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

from iris_core.project import location
from iris_core.project.collection import Collection
from iris_core.workflows.batch import analyse_all
from tests.eyes import EYES, FRAMES, render, save

os.environ["QT_QPA_PLATFORM"] = "offscreen"
settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def user_data(tmp_path, monkeypatch):
    folder = tmp_path / "user data"
    monkeypatch.setattr(location.platformdirs, "user_data_path", lambda *_, **__: folder)
    return folder


@pytest.fixture(scope="session")
def analysed_original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    for eye, name in enumerate(EYES):
        for frame in range(FRAMES):
            save(folder / name / f"{frame + 1}.png", render(eye, frame).pixels)
    with Collection(folder) as collection:
        analyse_all(collection)
    return folder


@pytest.fixture
def folder(analysed_original, tmp_path):
    """Three eyes of six frames, with their proposals cached."""
    return shutil.copytree(analysed_original, tmp_path / "eyes")


@pytest.fixture
def collection(folder):
    with Collection(folder) as opened:
        yield opened


@pytest.fixture
def user(qapp, tmp_path):
    from tests.user import User

    with User(tmp_path / "settings") as driver:
        yield driver
