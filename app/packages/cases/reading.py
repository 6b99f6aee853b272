"""A package's cases. One that cannot be read is kept with its faults, so that it cannot go missing unnoticed."""

import hashlib
import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from pydantic import JsonValue, ValidationError

from app.errors import InvalidInput, LimitExceeded, Refusal
from app.limits import Limits
from app.packages.cases import evals_json
from app.packages.cases.faults import explained
from app.packages.cases.format import Definition, Expect
from app.packages.contract_file import read_contract, read_yaml_file
from app.packages.findings import Finding, InvalidFile, quoted
from app.packages.package import Package, PackageFile
from app.packages.paths import PathSet
from app.packages.yaml_reader import Document, KeyPath

JSON_FILE = "evals/evals.json"
_SUITES = ("basic", "regression", "edge-cases")
_YAML_FILE = re.compile(r"evals/(?!fixtures/|files/)([^/]+)/.+\.ya?ml", re.IGNORECASE)
_LIST_KEYS = ("cases", "evals", "test_cases", "tests")
_FAULTS_SHOWN = 10


@dataclass(frozen=True, kw_only=True)
class Case:
    # `<suite>/<name>`, such as `basic/approves-a-clean-change`. The suite of evals.json is `evals`.
    id: str
    path: str
    line: int = 1
    definition: Definition = field(default_factory=Definition)
    # The working directory's first content.
    files: tuple[PackageFile, ...] = ()
    # With any, it cannot run.
    faults: tuple[Finding, ...] = ()

    @property
    def expect(self) -> Expect:
        return self.definition.expect or Expect.model_construct()

    @property
    def needs_runner(self) -> bool:
        return self.definition.expect is None or self.definition.expect.needs_run

    @cached_property
    def fingerprint(self) -> str:
        """Of all that decides its result, the fixture's bytes included."""
        digest = hashlib.sha256(self.definition.model_dump_json(exclude={"name", "description"}).encode())
        digest.update(repr([fault.message for fault in self.faults]).encode())
        for file in self.files:
            digest.update(f"{file.path}\0{file.executable}\0{len(file.content)}\0".encode() + file.content)
        return digest.hexdigest()[:24]


@dataclass(frozen=True)
class Source:
    """Where a case is written."""

    path: str
    document: Document
    key: KeyPath = ()

    def line(self, *place: str | int) -> int:
        return self.document.line_of((*self.key, *place)) or 1

    def fault(self, place: KeyPath, message: str, remedy: str, code: str = "eval-case") -> Finding:
        return Finding("error", code, self.path, self.line(*place), message, remedy)


def has_cases(paths: Iterable[str]) -> bool:
    """From the names alone, so it errs towards yes: the files may turn out to hold none."""
    return any(path.lower() == JSON_FILE or _YAML_FILE.fullmatch(path) for path in paths)


def is_eval_file(path: str) -> bool:
    return path.lower().startswith("evals/")


def read_cases(package: Package, limits: Limits) -> list[Case]:
    return [case for case, _ in cases_with_sources(package, limits)]


def cases_with_sources(package: Package, limits: Limits) -> Iterator[tuple[Case, Source]]:
    seen: set[str] = set()
    suites = {*_SUITES, _declared_suite(package, limits)}
    for path, file in package.files.items():
        folder = _YAML_FILE.fullmatch(path)
        if not (path.lower() == JSON_FILE or (folder and folder[1].lower() in suites)):
            continue
        for case, source in _file_cases(package, file, folder[1].lower() if folder else "evals", limits):
            if len(seen) == limits.max_eval_cases:
                refusal = limits.exceeded("max_eval_cases", "The number of eval cases")
                yield replace(case, faults=(source.fault((), refusal.message, "The rest cannot run."),)), source
                return
            if case.id in seen:
                fault = source.fault(("name",), f"Two cases are named {quoted(case.id)}.", "Give each its own name.")
                case = replace(case, id=f"{case.id}~{len(seen) + 1}", faults=(*case.faults, fault))
            seen.add(case.id)
            yield case, source


def _declared_suite(package: Package, limits: Limits) -> str | None:
    """The contract can add a folder of cases. It cannot leave one out, or a change could hide what it breaks."""
    try:
        suite = read_contract(package.contract_file, limits).contract.evaluation.suite if package.contract_file else ""
    except Refusal:
        return None
    return posixpath.normpath(suite).lower().removeprefix("evals/").partition("/")[0] if suite else None


def _file_cases(package: Package, file: PackageFile, suite: str, limits: Limits) -> Iterator[tuple[Case, Source]]:
    is_json = file.path.lower() == JSON_FILE
    stem = posixpath.splitext(file.path.split("/", 2)[-1])[0]
    whole, source = Case(id=f"{suite}/{stem}", path=file.path), Source(file.path, Document())
    try:
        document = evals_json.read_json(file, limits) if is_json else read_yaml_file(file, limits)
    except InvalidFile as invalid:
        yield replace(whole, faults=(replace(invalid.findings[0], code="eval-syntax"),)), source
        return
    except LimitExceeded as refusal:
        fault = source.fault((), refusal.message, "Until then, its cases cannot run.", "eval-syntax")
        yield replace(whole, faults=(fault,)), source
        return

    entries = _entries(document.value)
    if not entries and not is_json:
        fault = source.fault((), "The file holds no case.", "Write one with a `task` and what you `expect`.")
        yield replace(whole, faults=(fault,)), source
    for key, entry in entries:
        source = Source(file.path, document, key)
        if is_json and isinstance(entry, dict):
            if evals_json.is_trigger_test(entry):
                continue
            entry = evals_json.translated(entry)
        number = str(key[-1] + 1) if key and isinstance(key[-1], int) else ""
        named = entry.get("name") if isinstance(entry, dict) else None
        unnamed = (number or stem) if is_json else f"{stem}-{number}" if number else stem
        name = " ".join(str(named).split())[:200] if isinstance(named, str | int | float) else unnamed
        case = Case(id=f"{suite}/{name}", path=file.path, line=source.line())
        case = _defined(case, entry, source, package, is_json=is_json)
        shared = [] if is_json or len(key) < 2 else _shared_keys(document, key[0], file.path)
        yield replace(case, faults=(*shared, *case.faults)[:_FAULTS_SHOWN]), source


def _entries(value: JsonValue) -> list[tuple[KeyPath, JsonValue]]:
    """One case, a list of them, or a list under a key such as `cases`."""
    key: KeyPath = ()
    if isinstance(value, dict) and (name := next((name for name in _LIST_KEYS if name in value), None)):
        key, value = (name,), value[name]
    if isinstance(value, list):
        return [((*key, index), case) for index, case in enumerate(value)]
    return [] if value is None else [(key, value)]


def _shared_keys(document: Document, list_key: str | int, path: str) -> list[Finding]:
    """An `expect` beside the list looks as if it held for every case."""
    keys = document.value if isinstance(document.value, dict) else {}
    return [
        Source(path, document).fault((key,), f"{quoted(key)} beside the cases has no effect.", "Move it into each.")
        for key in keys
        if key not in (list_key, "name", "description") and not key.startswith("x-")
    ]


def _defined(case: Case, entry: JsonValue, source: Source, package: Package, *, is_json: bool) -> Case:
    if isinstance(entry, dict):
        entry = {key: value for key, value in entry.items() if not key.startswith("x-")}
    try:
        definition = Definition.model_validate(entry)
    except ValidationError as invalid:
        errors = invalid.errors()[:_FAULTS_SHOWN]
        return replace(case, faults=tuple(source.fault(error["loc"], *explained(error)) for error in errors))

    faults = []
    if definition.task is None and (definition.expect is None or definition.expect.needs_run):
        faults.append(source.fault((), "The case gives the agent nothing to do.", "Give it a `task`."))
    elif definition.expect is None and not is_json:
        faults.append(source.fault((), "The case asserts nothing.", "Say what you `expect`."))
    files: dict[str, PackageFile] = {}
    for key, gather in (("fixture", _fixture), ("files", _listed)):
        try:
            files |= {file.path: file for file in gather(definition, package)}
            paths = PathSet()
            for path in files:
                paths.add(path)
        except InvalidInput as refusal:
            cause, _, remedy = refusal.message.rpartition(". ")
            faults.append(source.fault((key,), f"{cause}.", remedy, "eval-reference"))
    return replace(case, definition=definition, files=tuple(files.values()), faults=tuple(faults))


def _fixture(definition: Definition, package: Package) -> Iterator[PackageFile]:
    if definition.fixture is not None:
        folder, files = _under(definition.fixture, package)
        if folder in package.files:
            raise InvalidInput(f"The fixture {quoted(folder)} is a file. Name a folder, or list it under `files`.")
        yield from (replace(file, path=file.path.removeprefix(f"{folder}/")) for file in files)


def _listed(definition: Definition, package: Package) -> Iterator[PackageFile]:
    """A package's file lies at the path that the case gives, since that is how a task names it."""
    for written, text in definition.files.items():
        path = posixpath.normpath(written)
        if text is not None:
            yield PackageFile(path, text.encode())
        else:
            found, files = _under(written, package)
            yield from (replace(file, path=path + file.path.removeprefix(found)) for file in files)


def _under(written: str, package: Package) -> tuple[str, list[PackageFile]]:
    for place in (posixpath.normpath(written), posixpath.normpath(f"evals/{written}")):
        if files := [file for path, file in package.files.items() if f"{path}/".startswith(f"{place}/")]:
            return place, files
    raise InvalidInput(f"The package has no {quoted(written)}. Add it, or give its path from the skill's root.")
