"""A project's own classes and tags: the dialog, and a command for each."""

from functools import partial

from PySide6.QtWidgets import QWidget

from iris_core.model.vocabulary import Tag, Vocabulary
from iris_core.workflows import several
from iris_gui.commands.table import Command, command
from iris_gui.commands.tools import class_command
from iris_gui.dialogs.vocabulary import VocabularyDialog, command_id
from iris_gui.state.deciding import decide
from iris_gui.state.editor import Editor
from iris_gui.state.keymap import Keymap
from iris_gui.state.navigation import Navigator
from iris_gui.state.session import Session


@command("tools.vocabulary", "Classes and tags…", "Shift+T", "tag-plus-outline", starts_group=True)
def edit_vocabulary(parent: QWidget, editor: Editor, keymap: Keymap) -> None:
    """Add this project's own classes, such as shadow or contact lens, and tags for its frames."""
    VocabularyDialog(parent, editor.terms, keymap).open()


def own_commands(vocabulary: Vocabulary) -> list[Command]:
    classes = [class_command(command_id(own), own, own.name, own.key, own.colour) for own in vocabulary.classes]
    return [*classes, *map(_tag_command, vocabulary.tags)]


def _tag_command(tag: Tag) -> Command:
    def is_on_all(session: Session, navigator: Navigator) -> bool:
        return all(tag.name in session.collection.state(frame).tags for frame in navigator.selected_frames)

    def toggle(session: Session, navigator: Navigator) -> None:
        wanted = not is_on_all(session, navigator)
        decide("Tag" if wanted else "Untag", partial(several.tag, tag.name, wanted=wanted), session, navigator)

    tip = "Put this tag on the selected frames, or take it off."
    return Command(command_id(tag), f"Tag: {tag.name}", toggle, tip, tag.key, checked=is_on_all)
