"""The real window, the store and the export against a plain model, while people work and files come and go."""

import shutil
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from iris_core import Collection, export
from iris_core.project.cache import CACHE_FILE
from iris_core.workflows.batch import analyse_all
from tests.eyes import as_archived, load, render, rows_of, swap

PICTURES = 9
ANY = st.integers(0, 99)


def pixels(picture):
    return render(picture % 2, picture, 0.4).pixels


@dataclass(frozen=True)
class Known:
    """What people have decided about one picture."""

    mask: bytes = b""  # empty for the proposal
    review: str = "proposed"
    moved_to: str = ""


class Lab(RuleBasedStateMachine):
    def __init__(self, user, cache, scratch):
        super().__init__()
        self.user, self.top = user, Path(tempfile.mkdtemp(dir=scratch))
        self.folder, self.names = self.top / "eyes", (f"n{number}" for number in range(999))
        self.files = {f"{'ab'[picture % 2]}/{picture}.bmp": picture for picture in range(6)}
        self.known = dict.fromkeys(range(PICTURES), Known())
        self.undoable = []
        for name, picture in self.files.items():
            as_archived(self.folder / name, pixels(picture))
        (self.folder / ".iris-gui").mkdir()
        shutil.copy(cache, self.folder / ".iris-gui")
        with Collection(self.folder) as collection:
            collection.configure(by_iris=False)  # the model knows folders, and swaps mix the eyes in them
        user.open(self.folder)

    def teardown(self):
        self.user.window.workspace.release(then=self.user.window.workspace.wait_until_closed)

    def name(self, number):
        return sorted(self.files)[number % len(self.files)]

    def visit(self, number):
        self.user.session.go(self.name(number))
        self.user.settle()
        picture = self.files[self.name(number)]
        assert np.array_equal(self.user.session.shown.picture.grey, pixels(picture))
        return picture

    def decide(self, picture, **changes):
        self.undoable.append((picture, self.known[picture]))
        self.known[picture] = replace(self.known[picture], **changes)

    def mask_on_screen(self):
        return self.user.annotation.iris_mask().tobytes()

    @rule(number=ANY, angle=st.integers(35, 60))
    def dab(self, number, angle):
        picture, before = self.visit(number), self.user.annotation
        self.user.press("4")
        self.user.click(before.ring.to_image(angle / 10, 0.5))
        if self.user.annotation != before:
            self.decide(picture, mask=self.mask_on_screen())

    @rule(number=ANY)
    def accept(self, number):
        self.decide(self.visit(number), mask=self.mask_on_screen(), review="accepted")
        self.user.press("Return")

    @rule(number=ANY)
    def reject(self, number):
        self.decide(self.visit(number), review="rejected")
        self.user.press("X")

    @rule(number=ANY, other=ANY)
    def regroup(self, number, other):
        eye = self.name(other).partition("/")[0]
        self.decide(self.visit(number), moved_to=eye)
        self.user.press("Ctrl+Shift+M")
        self.user.dialog().eye.setEditText(eye)
        self.user.push("Move")

    @precondition(lambda self: self.undoable)
    @rule()
    def undo(self):
        picture, self.known[picture] = self.undoable.pop()
        self.user.press("Ctrl+Z")

    @rule()
    def reopen(self):
        self.user.open(self.folder)
        self.undoable = []

    def files_changed(self, reopens):
        """Noticed on reopening, or else by the next export from the open window."""
        if reopens:
            self.reopen()
        else:
            self.user.settle()
            self.user.session.run("Checking", self.user.session.collection.verify)

    @rule(number=ANY, reopens=st.booleans())
    def rename(self, number, reopens):
        old = self.name(number)
        new = f"{old.partition('/')[0]}/{next(self.names)}.bmp"
        (self.folder / old).rename(self.folder / new)
        self.files[new] = self.files.pop(old)
        self.files_changed(reopens)

    @precondition(
        lambda self: {known.moved_to for picture, known in self.known.items() if self.is_absent(picture)} <= {""}
    )
    @rule(number=ANY)
    def rename_folder(self, number):
        old, new = self.name(number).partition("/")[0], next(self.names)
        (self.folder / old).rename(self.folder / new)
        self.files = {name.replace(f"{old}/", f"{new}/"): picture for name, picture in self.files.items()}
        self.known = {p: replace(own, moved_to=new) if own.moved_to == old else own for p, own in self.known.items()}
        self.reopen()

    @rule(number=ANY, step=st.integers(1, 3), reopens=st.booleans())
    def swap_names(self, number, step, reopens):
        first, second = self.name(number), self.name(number + step)
        swap(self.folder / first, self.folder / second)
        self.files[first], self.files[second] = self.files[second], self.files[first]
        self.files_changed(reopens)

    def is_absent(self, picture):
        return picture not in self.files.values()

    @rule(number=ANY, other=ANY, reopens=st.booleans())
    def replace_picture(self, number, other, reopens):
        absent = list(filter(self.is_absent, range(PICTURES)))
        name, picture = self.name(number), absent[other % len(absent)]
        as_archived(self.folder / name, pixels(picture))
        self.files[name] = picture
        self.files_changed(reopens)

    @rule(number=ANY, reopens=st.booleans())
    def delete(self, number, reopens):
        path = self.folder / self.name(number)
        if len(list(path.parent.iterdir())) > 2:
            path.unlink()
            del self.files[self.name(number)]
            self.files_changed(reopens)

    @invariant()
    def all_agree(self):
        user, out = self.user, self.top / "out"
        user.settle()
        user.finish_analysis()
        user.wait(lambda: user.session.collection.is_saved)
        with Collection(self.folder, read_only=True) as stored:
            export(stored, out, products=("masks",))
            proposals = {name: stored.proposal(frame).annotation for name, frame in stored.frames.items()}
        rows, overview = rows_of(out), user.session.overview
        assert rows.keys() == self.files.keys() == overview.sequence_of.keys()
        for name, picture in self.files.items():
            known, row, sequence = self.known[picture], rows[name], overview.sequence_of[name]
            index = [frame.image for frame in sequence.frames].index(name)
            mask = known.mask or proposals[name].iris_mask().tobytes()
            assert row["review"] == user.session.collection.review(sequence.frames[index]) == known.review
            assert row["eye"] == sequence.eye == (known.moved_to or name.partition("/")[0])
            assert (row["chosen"] == "1") == (index in overview.chosen(sequence))
            assert row["problem"] == overview.verdicts[sequence][index].problem
            if known.review != "rejected":
                assert (load(out / row["mask"]) > 0).tobytes() == mask
            if name == user.session.frame.image:
                assert self.mask_on_screen() == mask


def test_screen_store_and_export_agree_with_a_model(user, tmp_path):
    for picture in range(PICTURES):
        as_archived(tmp_path / f"all/{picture}.bmp", pixels(picture))
    with Collection(tmp_path / "all", read_only=True) as everything:
        analyse_all(everything)
    run_state_machine_as_test(
        lambda: Lab(user, everything.project / CACHE_FILE, tmp_path),
        settings=settings(max_examples=3, stateful_step_count=25, phases=[Phase.generate]),
    )
