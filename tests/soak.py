"""Kills a window at random moments, and checks what it had called saved: `python -m tests.soak [ROUNDS]`."""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from iris_core.project.collection import Collection
from tests.eyes import render, save


def keep_editing(folder):
    """Each edit marks one more pixel of the top rows, so their count says how many edits a project holds."""
    from tests.user import User

    user = User(folder / ".settings").open(folder)
    user.press("4")
    user.page.editor.pick(size=1)
    while True:
        count = edits_in(user.annotation)
        user.drag([divmod(count, 380)[::-1]], settle=False)
        user.wait(lambda: user.window.status.refresh() or user.window.status.saved.text() == "Saved")
        print(edits_in(user.annotation), flush=True)


def edits_in(annotation):
    return int((annotation.flags()[:40] > 0).sum())


def kill_repeatedly(folder, rounds):
    """For each round, the edits that were called saved, and those that the project then held."""
    save(folder / "eye.png", render(0).pixels)
    rng = random.Random(0)
    for _ in range(rounds):
        command = [sys.executable, "-m", "tests.soak", "edit", folder]
        environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, env=environment, cwd=Path(__file__).parents[1]
        ) as window:
            first = window.stdout.readline()
            time.sleep(rng.uniform(0, 0.4))
            window.kill()
            saved = int((first + window.stdout.read()).split()[-1])
        with Collection(folder) as collection:
            yield saved, edits_in(collection.annotation(collection.frames["eye.png"]))


if __name__ == "__main__":
    if sys.argv[1:2] == ["edit"]:
        keep_editing(Path(sys.argv[2]))
    with tempfile.TemporaryDirectory() as scratch:
        results = list(kill_repeatedly(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 100))
    lost = sum(held < saved for saved, held in results)
    print(f"{len(results)} kills, {results[-1][1]} edits, {lost} rounds lost a saved edit")
    sys.exit(lost > 0)
