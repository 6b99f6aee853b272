"""Whether eval files can be read and hold cases. A case's other keys are the runner's business."""

import json
import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace

from pydantic import JsonValue

from app.errors import LimitExceeded
from app.limits import Limits
from app.packages.contract import Contract
from app.packages.contract_file import read_yaml_file
from app.packages.findings import Finding, InvalidFile, quoted, warning
from app.packages.package import Package, PackageFile
from app.packages.text import decode_text, with_unix_newlines
from app.packages.yaml_reader import Document, KeyPath, YamlFault, YamlReader

_CASE_FILE = re.compile(r"evals/(?:basic|regression|edge-cases)/.+\.ya?ml", re.IGNORECASE)
_JSON_FILE = "evals/evals.json"
_TASK_KEYS = ("task", "prompt", "query", "input", "inputs")
# A static case asserts on the package, and has no task.
_ASSERTION_KEYS = ("expect", "expected", "assert", "assertions", "expectations", "static")

Fault = tuple[str, KeyPath, str, str]


def eval_findings(package: Package, contract: Contract | None, limits: Limits) -> Iterator[Finding]:
    """`contract` is None when it could not be read."""
    for path, file in package.files.items():
        if path != _JSON_FILE and not _CASE_FILE.fullmatch(path):
            continue
        try:
            document = _read_json(file, limits) if path == _JSON_FILE else read_yaml_file(file, limits)
        except InvalidFile as invalid:
            yield replace(invalid.findings[0], severity="warning", code="eval-syntax")
        except LimitExceeded as refusal:
            yield warning("eval-syntax", path, 1, refusal.message, "Until then, its cases cannot run.")
        else:
            for code, key, message, remedy in _faults(document.value, path == _JSON_FILE, package, contract):
                yield warning(code, path, document.line_of(key) or 1, message, remedy)


def _read_json(file: PackageFile, limits: Limits) -> Document:
    text = with_unix_newlines(decode_text(file.content))
    limits.check("max_value_bytes", len(text), f"The size of {file.path}")
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        message = f"This is not valid JSON: {getattr(error, 'msg', 'a value is too large or too deep')}."
        remedy = "Use double quotes, and no comments or trailing commas."
        raise InvalidFile(warning("eval-syntax", file.path, getattr(error, "lineno", 1), message, remedy)) from None
    try:
        # Nearly all JSON is YAML too, and that reader knows the lines.
        return Document(value, YamlReader(file.path, limits).read(text).lines)
    except (YamlFault, LimitExceeded):
        return Document(value)


def _faults(value: JsonValue, is_json: bool, package: Package, contract: Contract | None) -> Iterator[Fault]:
    cases = _cases(value)
    if not cases:
        yield "eval-case", (), "The file holds no case.", "Write one with a `task` and what you `expect`."
    ids = set()
    for key, case in cases:
        if not isinstance(case, dict):
            yield "eval-case", key, "A case is not a mapping of keys to values.", "Give it a `task` or a `prompt`."
            continue
        if not any(case.get(name) for name in (_TASK_KEYS if is_json else (*_TASK_KEYS, *_ASSERTION_KEYS))):
            yield "eval-case", key, "The case gives the agent nothing to do.", "Give it a `task` or a `prompt`."
        if isinstance(id := case.get("id"), int | str):
            if id in ids:
                yield "eval-case", (*key, "id"), f"Two cases have the id {quoted(str(id))}.", "Give each its own."
            ids.add(id)
        for name in ("expectations", "assertions") if is_json else ():
            if not isinstance(case.get(name) or [], list):
                yield "eval-case", (*key, name), f"`{name}` is not a list.", "Write a list of statements."
        for file in _texts(case.get("files")):
            if not {posixpath.normpath(file), posixpath.normpath(f"evals/{file}")} & package.files.keys():
                message = f"The package has no {quoted(file)}."
                yield "eval-reference", (*key, "files"), message, "Add it, or give its path from the skill's root."
        if contract:
            yield from _unknown_names(key, case, contract)


def _cases(value: JsonValue) -> list[tuple[KeyPath, JsonValue]]:
    """One case, a list of them, or a list under `cases` or `evals`."""
    key: KeyPath = ()
    if isinstance(value, dict) and (name := next((name for name in ("cases", "evals") if name in value), None)):
        key, value = (name,), value[name]
    if isinstance(value, list):
        return [((*key, index), case) for index, case in enumerate(value)]
    return [] if value is None else [(key, value)]


def _unknown_names(key: KeyPath, case: dict[str, JsonValue], contract: Contract) -> Iterator[Fault]:
    expect = case.get("expect")
    expected = expect if isinstance(expect, dict) else {}
    references: list[tuple[KeyPath, JsonValue, str, list[str]]] = [
        (("capability",), case.get("capability"), "capabilities", [item.id for item in contract.capabilities]),
        *(
            (("expect", name), expected.get(name), name, [item.name for item in getattr(contract, name)])
            for name in ("preconditions", "postconditions")
        ),
    ]
    for place, written, section, known in references:
        for name in _texts(written):
            if name not in known:
                message = f"{quoted(name)} is not among the contract's {section}."
                yield "eval-reference", (*key, *place), message, "Check its spelling, or add it to skill.yaml."


def _texts(value: JsonValue) -> list[str]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]
