"""Dialogs for working in a team."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from iris_core.errors import UserError
from iris_core.progress import Progress
from iris_core.wording import counted
from iris_core.workflows.teamwork.agreement import TeamReport, write_team_report
from iris_core.workflows.teamwork.mask_folders import plan_masks_as_person
from iris_core.workflows.teamwork.merging import Merge, apply_merge, undo_merge
from iris_core.workflows.teamwork.publishing import publish
from iris_core.workflows.teamwork.sharing import BLINDNESS, share_out
from iris_gui.dialogs.form import Form, full_path
from iris_gui.state.session import Session
from iris_gui.state.steps import Reversible
from iris_gui.widgets.basic import Table, ask, button, choice, label, path_row, pick_path, row, spin

_PREVIEWED = 1000  # frames
_REMARKS_SHOWN = 6


class AuthorDialog(Form):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Who is working", "Set", partial(self._set, session))
        self.name = QLineEdit(session.collection.author)
        self.name.selectAll()
        self.fields.addRow("Name", self.name)

    def _set(self, session: Session) -> None:
        if not self.name.text().strip():
            raise UserError("Give a name.")
        session.collection.end_visit()
        session.collection.author = self.name.text().strip()


class ShareDialog(Form):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Share out", "Write the files", partial(self._share, parent, session))
        self.people = QLineEdit(placeholderText="Names, separated by commas")
        self.doubled, self.blind = spin(0, 100, 10), choice({str(name): title for name, title in BLINDNESS.items()})
        self.doubled.setSuffix("% of the frames")
        self.filtered = QCheckBox(f"Only the {counted(len(session.listing), 'sequence')} in the current filter")
        self.filtered.setEnabled(len(session.listing) < len(session.overview.sequences))
        self.filtered.setChecked(self.filtered.isEnabled())
        self.folder = QLineEdit(f"{session.collection.folder.resolve()}-shares")
        self.fields.addRow("People", self.people)
        self.fields.addRow("Given to two", self.doubled)
        self.fields.addRow("Marked blind", self.blind)
        self.fields.addRow("", self.filtered)
        self.fields.addRow("To", path_row(self.folder, "Write the shares to"))

    def _share(self, parent: QWidget, session: Session) -> None:
        people = [name.strip() for name in self.people.text().split(",") if name.strip()]
        if not people:
            raise UserError("Name the people.")
        out = full_path(self.folder)
        doubled = self.doubled.value() / 100 if len(people) > 1 else 0
        blind, sequences = self.blind.currentData(), session.listing if self.filtered.isChecked() else None

        def write(progress: Progress) -> str:
            shares = share_out(
                session.collection, out, people, doubled=doubled, blind=blind, sequences=sequences, progress=progress
            )
            lines = [f"{path.name}: {counted(len(share.frames), 'frame')}" for path, share in shares.items()]
            advice = "Each person opens their file with Team → Open a share, works, and sends that file back."
            return "\n".join([f"Wrote to {out}:", *lines, "", advice])

        session.run("Sharing out", write, partial(ask, parent))


class MasksAsPersonDialog(Form):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Merge masks as a person", "Preview", partial(self._preview, parent, session))
        self.name, self.folder = QLineEdit(placeholderText="Whose masks they are"), QLineEdit()
        self.fields.addRow("Name", self.name)
        self.fields.addRow("Masks", path_row(self.folder, "A folder of masks"))

    def _preview(self, parent: QWidget, session: Session) -> None:
        planned = partial(plan_masks_as_person, session.collection, full_path(self.folder), self.name.text())
        session.run("Reading", planned, partial(preview_merge, parent, session))


def preview_merge(parent: QWidget, session: Session, plan: Merge) -> None:
    if plan.is_empty:
        ask(parent, plan.summary())
        return

    def merge() -> None:
        session.run("Merging", lambda progress: apply_merge(session.collection, plan), merged)

    def merged(_: None) -> None:
        advice = " Team → Settle disputes shows where people differ." if plan.disputed else ""
        session.notice.emit(f"Merged {plan.source.name}.{advice}")

    def confirm() -> None:
        session.require_editable()
        session.history.push(Reversible("Merge", merge, partial(take_back_merge, session)))

    dialog, table = Form(parent, f"Merge {plan.source.name}", "Merge", confirm), Table()
    dialog.resize(760, 480)
    dialog.fields.addRow(label(plan.summary(), wrap=True, bold=True))
    for remark in plan.remarks[:_REMARKS_SHOWN]:
        dialog.fields.addRow(label(remark, wrap=True))
    rows = [(image, before.review, after.review, after.author) for image, (before, after) in plan.frames.items()]
    rows.sort(key=lambda cells: cells[2] != "disputed")
    further = [(remark, "", "", "") for remark in plan.remarks[_REMARKS_SHOWN:]]
    table.fill(("Image", "Now", "After the merge", "Last by"), rows[:_PREVIEWED] + further)
    dialog.fields.addRow(table)
    dialog.open()


def take_back_merge(session: Session) -> None:
    session.require_editable()
    session.run("Undoing the merge", lambda progress: undo_merge(session.collection), session.notice.emit)


def show_report(parent: QWidget, session: Session, report: TeamReport) -> None:
    def save(folder: str) -> None:
        def write(progress: Progress) -> None:
            write_team_report(session.collection, report, folder)

        session.attempt(session.run, "Writing", write, lambda _: session.notice.emit(f"Wrote the tables to {folder}."))

    dialog, people, pairs = Form(parent, "Progress and agreement"), Table(), Table()
    dialog.resize(900, 600)
    people.fill(
        ("Person", "Assigned", "Of those, done", "Accepted", "Rejected", "Unfinished", "Disputed"), report.progress
    )
    people.setMaximumHeight(170)
    header = ("First", "Second", "Marking", "Class", "Frames", "IoU", "Dice", "Boundary, px", "Cohen's κ")
    pairs.fill(header, report.agreement)
    note = "Two people who start from one proposal have not agreed independently, so blind frames stand apart."
    dialog.fields.addRow(people)
    dialog.fields.addRow(label(note if report.agreement else "No frame has been marked twice.", wrap=True))
    dialog.fields.addRow(pairs)
    dialog.fields.addRow(row(button("Save as CSV…", lambda: pick_path(dialog, "Save the tables to", save)), None))
    dialog.open()


class PublishDialog(Form):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Publish", "Publish", partial(self._publish, parent, session))
        self.folder = QLineEdit(f"{session.collection.folder.resolve()}-ground-truth")
        self.anonymous = QCheckBox("Give authors numbers in place of their names")
        holds = "The accepted masks, a data sheet and checksums. No picture, nothing cut from one, and no note."
        self.fields.addRow(label(holds, wrap=True))
        self.fields.addRow("To", path_row(self.folder, "Publish to"))
        self.fields.addRow("", self.anonymous)

    def _publish(self, parent: QWidget, session: Session) -> None:
        out = full_path(self.folder)
        work = partial(publish, session.collection, out, anonymous=self.anonymous.isChecked())
        session.run(
            "Publishing",
            lambda progress: work(progress=progress),
            lambda count: ask(parent, f"Published {counted(count, 'mask')}.\n\n{out}"),
        )
