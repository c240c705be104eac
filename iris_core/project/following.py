"""Works out what became of the files that a project last saw."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Mapping
from pathlib import PurePosixPath

from iris_core.dataset.content import identity_in, length_in, same_content
from iris_core.progress import Progress, reporting
from iris_core.project.archive import SeenFile
from iris_core.project.contents import Contents

Marked = tuple[str, str]  # a file's earlier name, and its digest
_UNSEEN = SeenFile("", "")


def find_again(
    marked: Iterable[Marked],
    earlier: Mapping[str, SeenFile],
    contents: Contents,
    progress: Progress,
    *,
    gets_benefit_of_doubt: Callable[[Marked], bool] = lambda file: True,
) -> dict[Marked, str]:
    """The present name of each file that is still there. An equal file that was there all along is not it.

    Of a file that was never read, that cannot always be told. Then `gets_benefit_of_doubt` decides.
    """
    found: dict[Marked, str] = {}
    lost: dict[str, list[str]] = defaultdict(list)  # names, by digest
    for name, digest in reporting(set(marked), "Checking marked files", progress):
        if name in contents.files and _holds(contents, name, digest):
            found[name, digest] = name
        else:
            lost[digest].append(name)
    if not lost:
        return found

    taken = set(found.values())
    lengths = set(map(length_in, lost))
    arrivals = [
        name
        for name, frame in contents.files.items()
        if name not in taken and length_in(frame.stamp) in lengths and not _is_as_seen(contents, name, earlier)
    ]
    # A renamed file keeps its identity, which spares reading all the others.
    by_identity = {
        identity_in(contents.files[name].stamp): name
        for name in arrivals
        if not _is_there(contents, name, earlier.get(name, _UNSEEN))
    }
    others = _OtherFiles(earlier, contents, gets_benefit_of_doubt)
    for digest, names in lost.items():
        for name in list(names):
            identity = identity_in(earlier.get(name, _UNSEEN).stamp)
            renamed = by_identity.get(identity) if others.by_identity.get(identity) == name else None
            if renamed and renamed not in taken and same_content(digest, contents.digest(renamed)):
                found[name, digest] = renamed
                taken.add(renamed)
                names.remove(name)
    lengths = {length_in(digest) for digest, names in lost.items() if names}
    unread = [name for name in arrivals if name not in taken and length_in(contents.files[name].stamp) in lengths]
    holders: dict[str, list[str]] = defaultdict(list)
    for name in reporting(unread, "Looking for marked files", progress):
        digest = contents.digest(name)
        holders[digest if digest in lost else digest.rpartition("-")[0]].append(name)
    for digest, names in lost.items():
        pairs = _paired(names, holders.get(digest, []), digest, others)
        found |= {(name, digest): present for name, present in pairs.items()}
    return found


def _holds(contents: Contents, name: str, digest: str) -> bool:
    """A file that cannot be read just now keeps its work, which is not used until it can be."""
    present = contents.digest(name)
    return same_content(digest, present) if present else length_in(contents.files[name].stamp) == length_in(digest)


def _is_as_seen(contents: Contents, name: str, earlier: Mapping[str, SeenFile]) -> bool:
    seen = earlier.get(name, _UNSEEN)
    return seen.stamp == contents.files[name].stamp and seen.digest in ("", contents.digests.get(name, seen.digest))


class _OtherFiles:
    """The earlier files that a present one might be, if it is not the marked one."""

    def __init__(
        self, earlier: Mapping[str, SeenFile], contents: Contents, gets_benefit_of_doubt: Callable[[Marked], bool]
    ) -> None:
        self.earlier, self.contents, self._gets_benefit_of_doubt = earlier, contents, gets_benefit_of_doubt
        identities = {name: identity_in(seen.stamp) for name, seen in earlier.items() if seen.stamp}
        uses = Counter(identities.values())  # links to one file share theirs
        self.by_identity = {identity: name for name, identity in identities.items() if uses[identity] == 1}
        self.vanished: dict[str, list[str]] = defaultdict(list)  # by the last part of the name
        for name in earlier.keys() - contents.files.keys():
            self.vanished[name.rpartition("/")[2]].append(name)

    def has_better_claim(self, present: str, marked: str, digest: str) -> bool:
        def may_be_equal(name: str) -> bool:
            return name != marked and (not self.earlier[name].digest or same_content(digest, self.earlier[name].digest))

        itself = self.by_identity.get(identity_in(self.contents.files[present].stamp))
        if itself and may_be_equal(itself):
            return True
        if present in self.earlier and may_be_equal(present):
            # Unless it is known to have been a copy, the two may have been swapped, or the files renumbered.
            may_have_moved = marked in self.contents.files or self._gets_benefit_of_doubt((marked, digest))
            return bool(self.earlier[present].digest) or not may_have_moved
        namesakes = filter(may_be_equal, self.vanished.get(present.rpartition("/")[2], ()))
        return any(_shared_ending(name, present) > _shared_ending(marked, present) for name in namesakes)


def _paired(marked: list[str], holders: list[str], digest: str, others: _OtherFiles) -> dict[str, str]:
    pairs: dict[str, str] = {}
    ranked = sorted((-_shared_ending(old, new), old, new) for old in marked for new in holders)
    for _, old, new in ranked:
        if old not in pairs and new not in pairs.values() and not others.has_better_claim(new, old, digest):
            pairs[old] = new
    return pairs


def _shared_ending(first: str, second: str) -> int:
    """How many of their last parts two paths share."""
    count = 0
    for one, other in zip(reversed(first.split("/")), reversed(second.split("/")), strict=False):
        if one != other:
            break
        count += 1
    return count


def renames(earlier: Mapping[str, SeenFile], contents: Contents, progress: Progress) -> dict[str, str]:
    """New names by old, marked or not. Files that were never read are known by their identity or their names' ends."""
    changed = {name: seen for name, seen in earlier.items() if not _is_there(contents, name, seen)}
    if not changed:
        return {}
    by_identity = {identity_in(frame.stamp): name for name, frame in contents.files.items()}
    moves = {}
    for name, seen in changed.items():
        present = by_identity.get(identity_in(seen.stamp))
        if present and not _is_there(contents, present, earlier.get(present, _UNSEEN)):
            moves[name] = present
    vanished = [name for name in changed if name not in moves and name not in contents.files]
    read = [(name, earlier[name].digest) for name in vanished if earlier[name].digest]
    moves |= {name: present for (name, _), present in find_again(read, earlier, contents, progress).items()}
    unread = [name for name in vanished if not earlier[name].digest]
    unclaimed = contents.files.keys() - earlier.keys() - set(moves.values())
    moves |= _by_endings(unread, unclaimed) | _with_their_folders(unread, unclaimed, moves)
    return {old: new for old, new in moves.items() if old != new}


def _is_there(contents: Contents, name: str, seen: SeenFile) -> bool:
    return name in contents.files and identity_in(contents.files[name].stamp) == identity_in(seen.stamp)


def _with_their_folders(vanished: Iterable[str], new: Container[str], moves: Mapping[str, str]) -> dict[str, str]:
    folders = {PurePosixPath(old).parent: PurePosixPath(present).parent for old, present in moves.items()}
    paths = [path for path in map(PurePosixPath, vanished) if path.parent in folders]
    guesses = {str(path): str(folders[path.parent] / path.name) for path in paths}
    return {old: present for old, present in guesses.items() if present in new}


def _by_endings(vanished: Iterable[str], new: Iterable[str]) -> dict[str, str]:
    """Pairs of names that are alone in ending as they do."""
    endings: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for side, names in enumerate((vanished, new)):
        for name in names:
            parts = name.split("/")
            for start in range(len(parts)):
                endings["/".join(parts[start:])][side].append(name)
    return {old[0]: present[0] for old, present in endings.values() if len(old) == len(present) == 1}
