"""From whatever an agent hands over to what the server takes. Nothing here raises, or changes the agent's value."""

import dataclasses
import json
import logging
import math
from collections.abc import Iterator, Mapping
from numbers import Integral, Real
from typing import Any

from pydantic_core import to_jsonable_python

from living_skills.jsonvalues import mend_text
from living_skills.remote import Data
from living_skills.transcripts.values import amount, clipped, count, mapping

log = logging.getLogger("living_skills")

# Well within the server's limit.
_DEEPEST = 32


def plain(value: object) -> Any:
    """A copy as JSON values, and not too long for the server."""
    return clipped(_copy(value))


def plain_fields(fields: object) -> Any:
    """Each value is shortened by itself and keeps its type, since a contract checks that."""

    def shortened(value: Any) -> Any:
        short = clipped(value)
        return short if type(short) is type(value) else [short] if isinstance(value, list) else {"text": short}

    copy = _copy(fields)
    return {name: shortened(value) for name, value in copy.items()} if isinstance(copy, dict) else clipped(copy)


def text(value: object) -> str | None:
    copy = plain(value)
    return copy if isinstance(copy, str | None) else json.dumps(copy, ensure_ascii=False)


def error_text(error: object) -> str | None:
    if not isinstance(error, BaseException):
        return text(error)
    try:
        return text(f"{type(error).__name__}: {error}".strip().removesuffix(":"))
    except Exception:
        return type(error).__name__


def usage_of(usage: object) -> Data:
    """By our names or by a provider's, as `ingest` reads them."""
    if not usage:
        return {}
    from living_skills.transcripts.chat.dialects import ChatTokens, tokens_in

    given = mapping(_copy(usage))
    tokens = tokens_in({"usage": given}) or ChatTokens()
    counts = {"inputTokens": tokens.input, "cachedInputTokens": tokens.cached, "outputTokens": tokens.output}
    read = {name: count(number) for name, number in counts.items()} | {"costUsd": amount(given.get("cost_usd"))}
    if all(number is None for number in read.values()):
        log.warning("`usage` was not read: it has no number under input_tokens, output_tokens or cost_usd.")
    return {name: number for name, number in read.items() if number is not None}


def _copy(value: object, around: tuple[int, ...] = ()) -> Any:
    if id(value) in around or len(around) > _DEEPEST:
        return f"<{type(value).__name__}>"
    try:
        return _converted(value, (*around, id(value)))
    except Exception:
        return f"<{type(value).__name__}>"


def _converted(value: object, around: tuple[int, ...]) -> Any:
    match value:
        case None | bool():
            return value
        case str():
            return mend_text(str.__str__(value))
        case Integral():
            return int(value)
        case Real():
            return float(value) if math.isfinite(value) else json.dumps(float(value))
        case Mapping():
            return {str(_copy(key, around)): _copy(item, around) for key, item in value.items()}
        case list() | tuple() | set() | frozenset():
            return [_copy(item, around) for item in value]
        case Iterator():
            # Reading a generator, a stream or a file would take its content from the agent.
            return f"<{type(value).__name__}>"
    if dataclasses.is_dataclass(value):
        return {field.name: _copy(getattr(value, field.name), around) for field in dataclasses.fields(value)}
    return _copy(to_jsonable_python(value, fallback=repr, bytes_mode="base64"), around)
