"""evals/evals.json, as skill-creator and its users write it, in the terms of a YAML case."""

import json
from difflib import get_close_matches

from pydantic import JsonValue

from app.errors import LimitExceeded
from app.limits import Limits
from app.packages.cases.format import Definition
from app.packages.findings import Finding, InvalidFile
from app.packages.package import PackageFile
from app.packages.text import decode_text, with_unix_newlines
from app.packages.yaml_reader import Document, YamlFault, YamlReader

_TASKS = ("prompt", "query", "task", "input")
_NAMES = ("name", "eval_name", "id", "eval_id")
_STATEMENTS = ("expectations", "assertions", "expected_behavior", "expected_behaviour")
_OUTCOME = "expected_output"
_ASSERTING = (*_STATEMENTS, _OUTCOME, "expect")
_WORDING = ("text", "description", "assertion", "check", "name")
_LITERAL = {"contains": "contains", "not_contains": "not_contains", "regex": "matches", "matches": "matches"}


def read_json(file: PackageFile, limits: Limits) -> Document:
    text = with_unix_newlines(decode_text(file.content))
    limits.check("max_value_bytes", len(text), f"The size of {file.path}")
    try:
        # An escape can spell half a character, which nothing can store.
        value = json.loads(json.dumps(json.loads(text), ensure_ascii=False, allow_nan=False).encode(errors="replace"))
    except (ValueError, RecursionError) as error:
        message = f"This is not valid JSON: {getattr(error, 'msg', 'a value is too large or too deep')}."
        remedy = "Use double quotes, and no comments or trailing commas."
        line = getattr(error, "lineno", 1)
        raise InvalidFile(Finding("error", "eval-syntax", file.path, line, message, remedy)) from None
    try:
        # Nearly all JSON is YAML too, and that reader knows the lines.
        return Document(value, YamlReader(file.path, limits).read(text).lines)
    except (YamlFault, LimitExceeded):
        return Document(value)


def is_trigger_test(entry: dict[str, JsonValue]) -> bool:
    """It asks whether a client would load the skill, which is no part of a run."""
    return "should_trigger" in entry and not any(entry.get(key) for key in _ASSERTING)


def translated(entry: dict[str, JsonValue]) -> dict[str, JsonValue]:
    """Other tools' keys are dropped. What looks like a misspelt assertion is kept, to be refused."""
    known = {*_TASKS, *_NAMES, *_ASSERTING}
    case = {
        key: value
        for key, value in entry.items()
        if key not in known and (key in Definition.model_fields or get_close_matches(key, _ASSERTING, cutoff=0.87))
    }
    case["name"] = next((entry[key] for key in _NAMES if entry.get(key) not in (None, "")), None)
    case["task"] = next((entry[key] for key in _TASKS if entry.get(key)), None)
    own = entry.get("expect") or {}
    case["expect"] = (_asserted(entry, own) if isinstance(own, dict) else own) or None
    return {key: value for key, value in case.items() if value is not None}


def _asserted(entry: dict[str, JsonValue], own: dict[str, JsonValue]) -> dict[str, JsonValue]:
    prose = _items(own.get("expectations"))
    literal: dict[str, JsonValue] = {}
    for item in (item for key in _STATEMENTS for item in _items(entry.get(key))):
        if not isinstance(item, dict):
            prose.append(item)
        elif (test := _LITERAL.get(str(item.get("type")))) and item.get("value") and "output" not in own:
            literal[test] = [*_items(literal.get(test)), item["value"]]
        else:
            wording = next((item[key] for key in _WORDING if item.get(key) and "value" not in item), None)
            prose.append(wording if isinstance(wording, str) else json.dumps(item, ensure_ascii=False))
    # It describes success for people. A first draft has nothing more exact.
    if not (prose or literal or own) and (outcome := entry.get(_OUTCOME)):
        prose = [outcome if isinstance(outcome, str) else json.dumps(outcome, ensure_ascii=False)]
    added: dict[str, JsonValue] = {"expectations": prose, "output": literal}
    return own | {key: value for key, value in added.items() if value}


def _items(value: JsonValue) -> list[JsonValue]:
    return list(value) if isinstance(value, list) else [value] if value else []
