"""Turns a location into the skills it holds, each with where it comes from."""

import re
import stat
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from app.errors import InvalidInput, Refusal
from app.limits import Limits
from app.packages.description import describe
from app.packages.findings import quoted
from app.packages.package import Package
from app.packages.paths import is_skill_file
from app.packages.sources.archives import open_archive
from app.packages.sources.discovery import SkillFolder, discover, is_supporting
from app.packages.sources.folder import FolderTree
from app.packages.sources.git import WorkTree, WorkTrees
from app.packages.sources.reading import SkillReader
from app.packages.sources.tree import Kind, Node, Tree, is_ignored, joined, reason_of

LOCAL = "local"
_ARCHIVE_SUFFIX = re.compile(r"(\.tar)?\.\w+$", re.IGNORECASE)


@dataclass(frozen=True)
class Found:
    """One skill of a location. It has either a `package` or an `error`."""

    shown_path: str
    source: str
    path: str
    """Its place in the source; "." for the source's root."""
    folder: str
    commit: str | None = None
    twins: tuple[str, ...] = ()
    """The paths of the other skills in this source that claim the same id."""
    package: Package | None = None
    error: Refusal | None = None
    warnings: tuple[str, ...] = ()


def scan(
    location: str, limits: Limits, *, source: str | None = None, include_supporting: bool = False
) -> Iterator[Found]:
    """The skills in a folder tree, a SKILL.md's folder or an archive, in path order, read one at a time.

    `include_supporting` also makes a skill of each SKILL.md under another skill's assets/ and the like.
    What was skipped outside any skill is told among the warnings of the first.
    """
    with _opened(location, limits) as place:
        try:
            discovery = discover(place.tree, keep_supporting=include_supporting)
        except OSError as error:
            raise _unreadable(location, error) from None
        skills = [skill for skill in discovery.skills if not (place.root_only and skill.relative)]
        if not skills:
            problem = f"There is no skill in {quoted(location)}. Give a folder or archive that holds a SKILL.md."
            raise InvalidInput(" ".join([problem, *discovery.warnings[:5]]))
        catalogue = _Catalogue(place, source, limits)
        # Twins are known only when every skill has made its claim.
        claims = [catalogue.claim(skill) for skill in skills]
        general = (*discovery.warnings, *catalogue.warnings)
        for skill, (found, claimed_id) in zip(skills, claims, strict=True):
            found = replace(found, twins=catalogue.twins(found, claimed_id), warnings=general)
            general = ()
            yield found if found.error else _with_package(found, SkillReader(place.tree, skill.node, limits))


def _with_package(found: Found, reader: SkillReader) -> Found:
    try:
        found = replace(found, package=reader.package())
    except Refusal as refusal:
        found = replace(found, error=refusal)
    return replace(found, warnings=(*found.warnings, *reader.warnings))


@dataclass(frozen=True)
class _Place:
    tree: Tree
    shown: str
    name: str
    """Stands for the folder's name when the root itself is a skill."""
    archive: bool = False
    root_only: bool = False


@contextmanager
def _opened(location: str, limits: Limits) -> Iterator[_Place]:
    path = Path(location)
    try:
        mode = path.stat().st_mode if location else 0
        if stat.S_ISREG(mode):
            path.open("rb").close()
    except (OSError, ValueError) as error:
        raise _unreadable(location, error) from None
    if stat.S_ISDIR(mode):
        yield _Place(FolderTree(path), location, path.resolve().name)
    elif not stat.S_ISREG(mode):
        raise InvalidInput(f"{quoted(location)} is not a file or a folder. Give the path of one.")
    elif is_skill_file(path.name):
        yield _Place(FolderTree(path.parent), str(path.parent), path.parent.resolve().name, root_only=True)
    else:
        with open_archive(path, limits) as tree:
            yield _Place(tree, location, _ARCHIVE_SUFFIX.sub("", path.name), archive=True)


def _unreadable(location: str, error: Exception) -> InvalidInput:
    reason = reason_of(error) if isinstance(error, OSError) else str(error)
    return InvalidInput(f"{quoted(location)} cannot be read: {reason}. Check the path and its permissions.")


class _Catalogue:
    """Gives each skill its source and path, and keeps who claims which id."""

    def __init__(self, place: _Place, source: str | None, limits: Limits) -> None:
        self.warnings: list[str] = []
        self._place = place
        self._source = source
        self._limits = limits
        self._work_trees = WorkTrees()
        self._surveyed: set[WorkTree] = set()
        self._ids: dict[tuple[str, str], str | Refusal] = {}
        self._paths: defaultdict[tuple[str, str], set[str]] = defaultdict(set)

    def claim(self, skill: SkillFolder) -> tuple[Found, str | None]:
        found = self._locate(skill)
        claimed = self._register(found.source, found.path, skill.node, found.folder)
        return (replace(found, error=claimed), None) if isinstance(claimed, Refusal) else (found, claimed)

    def twins(self, found: Found, claimed_id: str | None) -> tuple[str, ...]:
        return tuple(sorted(self._paths[found.source, claimed_id] - {found.path})) if claimed_id else ()

    def _locate(self, skill: SkillFolder) -> Found:
        place, source, path = self._place, self._source or LOCAL, skill.relative or "."
        folder = _printable(skill.node.name if skill.relative else place.name)
        if place.archive:
            return Found(_printable(skill.relative or place.shown), source, _printable(path), folder)
        real = Path(skill.node.path)
        work_tree = self._work_trees.of(real)
        if work_tree and work_tree.remote:
            source, path = self._source or work_tree.remote, real.relative_to(work_tree.root).as_posix()
        elif not self._source:
            path = skill.node.path
        if work_tree and work_tree not in self._surveyed:
            self._survey(work_tree, source)
        shown = joined(place.shown, skill.relative) if skill.relative else place.shown
        return Found(_printable(shown), source, _printable(path), folder, work_tree.commit if work_tree else None)

    def _survey(self, work_tree: WorkTree, source: str) -> None:
        """Twins anywhere in the work tree count, so one folder gets the id that it would among all."""
        self._surveyed.add(work_tree)
        if not work_tree.readable:
            self.warnings.append(
                f"Git cannot read {quoted(str(work_tree.root))}, so its remote and commit are unknown. "
                "Check that `git status` works there, or name the source yourself."
            )
        folders = work_tree.skill_folders() if work_tree.remote else set()
        for folder in folders:
            if not is_supporting(folder, folders) and not any(map(is_ignored, folder.split("/"))):
                node = Node((work_tree.root / folder).as_posix(), Kind.FOLDER)
                self._register(source, _printable(folder or "."), node, _printable(node.name))

    def _register(self, source: str, path: str, node: Node, folder: str) -> str | Refusal:
        key = (source, node.path)
        if key not in self._ids:
            try:
                package = SkillReader(self._place.tree, node, self._limits).identity_files()
                self._ids[key] = claimed_id = describe(package, folder, self._limits).claimed_id
                self._paths[source, claimed_id].add(path)
            except Refusal as refusal:
                # Its traceback would keep the skill's files in memory.
                refusal.__context__ = None
                self._ids[key] = refusal.with_traceback(None)
        return self._ids[key]


def _printable(path: str) -> str:
    """A name that is not UTF-8 comes from the system with surrogates, which cannot be sent or printed."""
    return path.encode(errors="backslashreplace").decode()
