"""A folder of eye images with its project: the one object behind the window, the command and the API."""

import getpass
import logging
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Self

from iris_core.choice.verdicts import Verdict
from iris_core.dataset.content import file_name, unchanged_pixels
from iris_core.dataset.frames import Frame, Sequence
from iris_core.dataset.layouts import check_pattern
from iris_core.dataset.pictures import Picture
from iris_core.dataset.scan import PassedOver, find_frames
from iris_core.dataset.video import close_videos
from iris_core.display.notebook import showable
from iris_core.errors import UserError
from iris_core.formats.external_scores import ExternalScores
from iris_core.methods.analysis import Analysis
from iris_core.methods.matching.matcher import Matcher
from iris_core.methods.matching.matchers import matcher_named
from iris_core.model.annotation import Annotation
from iris_core.progress import Progress, reporting, silently
from iris_core.project import assignment, regrouping, tuned
from iris_core.project.archive import reading
from iris_core.project.assignment import Assignment
from iris_core.project.binding import Binding
from iris_core.project.bulk import without_collecting
from iris_core.project.cache import Cache
from iris_core.project.contents import Contents
from iris_core.project.external import ExternalScoresReader, table_stamps
from iris_core.project.groups import Groups
from iris_core.project.location import locate, work_nearby
from iris_core.project.results import Comparison, FrameSnapshot, Results, SequenceSnapshot
from iris_core.project.settings import Settings, method_of
from iris_core.project.state import UNTOUCHED, Change, Changes, FrameState, Review
from iris_core.project.store import Store
from iris_core.turns import in_turns
from iris_core.wording import counted

log = logging.getLogger("iris_core")


class Collection:
    """Results are computed when first asked for, and cached. Close it, or use `with`, to be sure work is saved."""

    @without_collecting()
    def __init__(
        self,
        folder: str | PathLike[str],
        project: str | PathLike[str] | None = None,
        *,
        read_only: bool = False,
        author: str | None = None,
        progress: Progress = silently,
    ) -> None:
        """`project` is where work is kept, if not beside the images. `author` is the login name by default."""
        self.folder = Path(folder).absolute()
        if not self.folder.is_dir():
            raise UserError(f"{folder} is not a folder.")
        self.read_only = read_only
        frames = self._listed()
        self._location = locate(self.folder, Path(project).absolute() if project else None)
        self.project = self._location.project
        self.store = Store(self._location, read_only=read_only)
        self.cache = Cache(self.project)
        self.results = Results(self.folder, self.store, self.cache)
        self._external = ExternalScoresReader()
        self.eyes_by_iris: Mapping[str, str] = {}
        self._for_this_run: dict[str, Any] = {}  # the settings that name code, and so are never stored
        self.keeps_groups = False  # set it while a person works, and analysis will not regroup their frames
        self.has_groups_waiting = False  # analysis would have regrouped them
        try:
            with reading(self.store.path):
                given = self.store.settings.get(assignment.SETTING)
                self.assignment = Assignment.from_stored(given) if given else None  # if the project is a share
                self.author = (author or "").strip() or (self.assignment.person if self.assignment else _login_name())
                tuned.unpack(self.store.settings, self.project)
                self._bind(frames, progress)
        except BaseException:
            self.store.close(discard=True)
            self.cache.close()
            close_videos(self.folder)
            raise
        if not read_only:
            self.cache.drop_format_1()
        self.is_new = self.store.is_new
        self.work_nearby = work_nearby(self._location, self.contents.files)  # projects, by their folder
        self.notices = self._notices()  # what a person should be told, as sentences

    def _listed(self) -> dict[str, Frame]:
        self._passed_over = PassedOver()
        frames = {frame.image: frame for frame in find_frames(self.folder, self._passed_over)}
        if not frames:
            nothing = f"There are no images, videos or ISO records in {self.folder}."
            raise UserError(" ".join([nothing, *self._passed_over.notices()]))
        return frames

    def _bind(self, frames: dict[str, Frame], progress: Progress, digests: Mapping[str, str] = {}) -> None:
        """Find each piece of work's picture among `frames`, and take them as the collection's.

        `digests`, by file, have just been read, and outrank those that stamps suggest.
        """
        store = self.store
        contents = Contents(self._location, frames.values(), self.cache, store.record.files)
        for name in digests.keys() & contents.files.keys():
            contents.take(name, digests[name])
        binding = Binding(store, contents, progress)
        inherited = {} if binding.before is store.record else binding.before.settings
        settings = replace(Settings.from_stored(inherited | store.settings), **self._for_this_run)
        settings.check()
        assigned = self.assignment.among(contents, progress) if self.assignment else {}
        if self.assignment and not assigned:
            raise UserError(f"None of the pictures of {store.path.name} is in {self.folder}.")
        method = method_of(settings, self.project).usable()
        with store.together():
            # In a share, eyes keep the names that they were shared out under.
            follows = not assigned and (settings.manifest or self.eyes_by_iris or regrouping.has_moves(binding))
            images = regrouping.follow_renames(binding, frames, settings, self.author, progress) if follows else {}
            binding.save_places()
            for name, value in inherited.items():
                store.set(name, store.settings.get(name, value))
            if images and settings.manifest:
                settings = replace(settings, manifest=regrouping.renamed_manifest(settings.manifest, images))
                store.set("manifest", settings.manifest)
        self._listing, self._assigned = frames, assigned
        self.frames = {image: frames[image] for image in frames if image in assigned} if assigned else frames
        self.contents, self.binding = contents, binding
        self.settings, self.method = settings, method
        self.eyes_by_iris = regrouping.renamed_manifest(self.eyes_by_iris, images)
        if not self.eyes_by_iris and not self.keeps_groups:
            self.eyes_by_iris = self.results.cached_groups(frames.values(), settings) or {}
        self._groups = self._grouped(settings)

    def _notices(self) -> list[str]:
        notices = [
            f"The work on {folder} is kept in {project}, and is not used here."
            for folder, project in self.work_nearby.items()
        ]
        for notice in notices:
            log.warning(notice)
        if self.settings.networks and not self.method.networks:
            notices.append("The project's tuned networks are missing or damaged, so the built-in ones propose.")
        if self.assignment and (missing := len(self.assignment.frames) - len(self.frames)):
            notices.append(f"This folder lacks {counted(missing, 'picture')} of the share.")
        if self.is_new and self.read_only:
            notices.append(f"{self.project} holds no saved work, so every mask is a proposal.")
        elif self.is_new:
            notices.append(f"A new project starts in {self.project}.")
        return notices + self._passed_over.notices()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self, *, discard_unsaved: bool = False) -> None:
        """Raises `UserError`, and stays open, if work cannot be saved."""
        self.store.close(discard=discard_unsaved, last_rows=self.binding.take_listing)
        self.contents.flush()
        self.cache.close()
        close_videos(self.folder)

    @property
    def is_saved(self) -> bool:
        return self.store.is_saved

    @property
    def saving_failure(self) -> str:
        """Why the last attempt to save failed, while something is unsaved."""
        return "" if self.store.is_saved else self.store.failure

    @property
    def has_work(self) -> bool:
        return bool(self.binding.states)

    def recall(self, name: str, default: Any = None) -> Any:
        """What `remember` was last given."""
        return self.store.settings.get(name, default)

    def remember(self, name: str, value: Any) -> None:
        """Keep something that changes no result, such as the last place, as JSON."""
        self.store.set(name, value)

    def configure(self, **changes: Any) -> None:
        """Change `Settings`. Nothing changes if one is invalid."""
        settings = replace(self.settings, **changes)
        settings.check()
        if "pattern" in changes:
            check_pattern(list(self.frames.values()), settings.pattern)
        method = method_of(settings, self.project).usable()
        groups = self._grouped(settings) if changes.keys() & {"pattern", "manifest", "by_iris"} else self._groups
        if changes.keys() & {"distances_file", "quality_file"}:
            self._external.read(settings, self.frames)
        self.settings, self.method, self._groups = settings, method, groups
        self._for_this_run = {name: value for name, value in vars(settings).items() if not settings.may_store(name)}
        for name in filter(settings.may_store, changes):
            self.store.set(name, getattr(settings, name))

    def group_by_iris(self, eyes: Mapping[str, str]) -> None:
        """Eyes by image, which outrank the layout that names suggest, and nothing that a person has said."""
        self.eyes_by_iris = eyes
        self._groups = self._grouped(self.settings)

    def _grouped(self, settings: Settings) -> Groups:
        assigned = {image: frame.eye for image, frame in self._assigned.items()}
        by_iris = self.eyes_by_iris if settings.by_iris else {}
        listed = settings.manifest | assigned
        return Groups(self.frames, listed=listed, pattern=settings.pattern, by_iris=by_iris, moved=self.moves())

    @property
    def sequences(self) -> list[Sequence]:
        """In the order of their first frames. It is another list whenever they change."""
        return self._groups.sequences

    def moves(self) -> dict[str, str]:
        """The eyes that people have moved images to, or shared them out as."""
        assigned = {image: frame.eye for image, frame in self._assigned.items()}
        return assigned | {image: state.eye for image, state in dict(self.binding.states).items() if state.eye}

    def must_be_blind(self, frame: Frame) -> bool:
        """Whether the frame was shared out to be marked with the proposal hidden."""
        return frame.image in self._assigned and self._assigned[frame.image].blind

    @property
    def matcher(self) -> Matcher:
        return matcher_named(self.settings.matcher)

    def have_files_changed(self, frames: Iterable[Frame]) -> bool:
        """A quick look, by their stamps, at whether these frames' files are what they were at the last listing."""
        names = {file_name(frame) for frame in frames} & self.contents.files.keys()
        # While the drive is away, nothing can be said of its files.
        return any(map(self.contents.has_other_stamp, names)) and any(map(self.contents.exists, self.contents.files))

    def have_pictures_changed(self, frames: Iterable[Frame]) -> bool:
        """As `have_files_changed`, but a file that was only touched does not count."""
        contents = self.contents
        touched = filter(contents.has_other_stamp, {file_name(frame) for frame in frames})
        return any(contents.read_again(name) != contents.digests.get(name, "") for name in touched)

    def verify(self, progress: Progress = silently) -> None:
        """Make sure that every mark is intact and on its own picture. If a file has changed, list the folder anew."""
        contents, marked = self.contents, self.binding.marked_frames()
        is_stale = self.have_files_changed(self.frames.values())
        # Some file systems let a file change and keep its stamp.
        surprises = {}
        for name in reporting(set(map(file_name, marked)), "Checking marked files", progress):
            digest = contents.read_again(name)
            if digest and digest != contents.digest(name):
                surprises[name] = digest
        pictures = ((frame.image, self.picture_id(frame)) for frame in marked)
        if (
            is_stale
            or surprises
            or not all(self.binding.is_bound_to(image, picture) for image, picture in pictures if picture)
        ):
            self.rebind(self._listed(), progress, surprises)
        self.store.check_annotations({state.annotation for state in self.binding.states.values()} - {""})

    @without_collecting()
    def rescan(self, progress: Progress = silently) -> None:
        """List the folder anew, as opening it does."""
        self.rebind(self._listed(), progress)

    @without_collecting()
    def rebind(
        self, frames: dict[str, Frame] | None = None, progress: Progress = silently, digests: Mapping[str, str] = {}
    ) -> None:
        """After revisions have come or gone other than by `apply`, or with `frames` from a new listing."""
        self.contents.flush()
        self.store.write(self.binding.take_listing())
        self._bind(frames or self._listing, progress, digests)

    def state(self, frame: Frame) -> FrameState:
        """What people have decided about the frame."""
        return self.binding.states.get(frame.image, UNTOUCHED)

    def review(self, frame: Frame) -> Review:
        """An acceptance of marks that are damaged makes no ground truth."""
        state = self.state(frame)
        return "proposed" if state.review == "accepted" and state.annotation in self.store.damaged else state.review

    def apply(self, changes: Changes) -> Changes:
        """Store the changes, and return those that undo them."""
        self.store.require_writable()
        with self.store.together():
            inverse = {
                image: self.binding.apply(image, change, self.author) for image, change in in_turns(changes.items())
            }
        moved = [(inverse[image], change.state.eye) for image, change in changes.items()]
        self._groups.move({self.image_now(back) or "": eye for back, eye in moved if eye != back.state.eye})
        return inverse

    def end_visit(self) -> None:
        """Until this is called, a frame's strokes join in one revision."""
        self.binding.end_visit()

    def image_now(self, change: Change) -> str | None:
        """The present name of the frame that a change was made to; None if its file has gone."""
        return self.binding.image_of(change.thread)

    def images_affected_by(self, changes: Changes) -> set[str]:
        """Under their present names, and with the equal pictures that may show the same marks."""
        pictures = in_turns(change.picture for change in changes.values())
        showing = (frame.image for picture in pictures for frame in self.contents.frames_showing(picture))
        return {image for image in showing if image in self.frames}

    def picture_id(self, frame: Frame) -> str:
        """Names the picture's content. The first call reads the file; empty if that fails."""
        return self.contents.picture(frame)

    def picture(self, frame: Frame) -> Picture:
        snapshot = self.snapshot(frame)
        return self.results.read(self.folder, snapshot.frame, snapshot.picture)

    def snapshot(self, frame: Frame) -> FrameSnapshot:
        image, binding = frame.image, self.binding
        frame = self.frames.get(image, frame)
        picture = self.picture_id(frame)
        if picture and not binding.is_bound_to(image, picture):
            picture = ""  # it could not be read when it was bound, and has turned out to be another
        annotation = binding.marks(image, picture).annotation if picture else ""
        is_damaged = annotation in self.store.damaged
        return FrameSnapshot(frame, picture, annotation, self.state(frame), binding.has_changed(image), is_damaged)

    def annotation(self, frame: Frame) -> Annotation:
        """A person's, where there is one, else the proposal."""
        return self.analysis(frame).annotation

    def analysis(self, frame: Frame) -> Analysis:
        snapshot = self.snapshot(frame)
        found = self.results.analysis(snapshot, self.method, self.matcher)
        return showable(found, partial(unchanged_pixels, self.folder, snapshot.frame, snapshot.picture))

    def proposal(self, frame: Frame) -> Analysis:
        """What the current method makes of the picture, whatever a person has done since."""
        return self.results.analysis(self.snapshot(frame)._replace(annotation=""), self.method, self.matcher)

    @property
    def external(self) -> ExternalScores:
        """A researcher's own distances and quality scores, as their files are now."""
        return self._external.read(self.settings, self.frames)

    def table_stamps(self) -> list[str]:
        """They change when the files of a researcher's own distances or quality scores do."""
        return table_stamps(self.settings)

    def _sequence_snapshot(self, sequence: Sequence) -> SequenceSnapshot:
        frames = tuple(map(self.snapshot, sequence.frames))
        return SequenceSnapshot(sequence, frames, self.settings, self.method, self.matcher, self.external)

    def cached_verdicts(self, sequence: Sequence) -> list[Verdict] | None:
        """This reads no image."""
        if not all(self.contents.known_digest(file_name(frame)) for frame in sequence.frames):
            return None
        return self.results.cached_verdicts(self._sequence_snapshot(sequence))

    def verdicts(self, sequence: Sequence) -> list[Verdict]:
        snapshot = self._sequence_snapshot(sequence)
        return self.results.cached_verdicts(snapshot) or self.results.compare(snapshot).verdicts

    def compare(self, sequence: Sequence) -> Comparison:
        return self.results.compare(self._sequence_snapshot(sequence))


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return ""
