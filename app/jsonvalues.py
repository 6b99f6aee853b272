"""Callers' JSON: read safely, and checked against the limits."""

import json
import re
from typing import Any, NoReturn

from app.errors import InvalidInput
from app.limits import Limits

_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_strictly = json.JSONEncoder(allow_nan=False, ensure_ascii=False).encode
_PIECE = 65_536
_SURROGATE = re.compile("[\ud800-\udfff]")


def parse_json(text: str, limits: Limits) -> Any:
    """Half of a surrogate pair becomes U+FFFD: UTF-8 cannot hold it, and it breaks many readers."""
    if len(text) > limits.max_json_values and _marks_in(text) > limits.max_json_values:
        _check_count(text, limits)
    try:
        value = json.loads(text, parse_constant=_refuse_constant)
        return _mended(value) if _SURROGATE_ESCAPE.search(text) else value
    except RecursionError:
        raise limits.exceeded("max_nesting", "The nesting of the JSON") from None
    except json.JSONDecodeError as error:
        raise InvalidInput(f"Not valid JSON: {error.msg} at character {error.pos + 1}.") from None
    except ValueError:
        raise InvalidInput("A number in the JSON has too many digits. Send it as a string.") from None


def mend_text(text: str) -> str:
    return _SURROGATE.sub("\ufffd", text)


def measure(value: Any, what: str, limits: Limits) -> int:
    """The value's size as JSON, once it is known to be finite and not nested too deeply."""
    if value is None:
        return 0
    try:
        text = _strictly(value)
    except RecursionError:
        raise limits.exceeded("max_nesting", f"The nesting of {what}") from None
    except (ValueError, TypeError):
        raise InvalidInput(f"{what} holds a value that JSON cannot. Send it as a string.") from None
    if text.count("[") + text.count("{") > limits.max_nesting:
        limits.check("max_nesting", _depth(value), f"The nesting of {what}")
    return len(text) if text.isascii() else len(text.encode())


def check_value(value: Any, what: str, limits: Limits) -> None:
    limits.check("max_value_bytes", measure(value, what, limits), f"The size of {what}")


def _marks_in(text: str) -> int:
    """One of these stands before each key and each value but the outermost."""
    return sum(map(text.count, ",:[{"))


def _check_count(text: str, limits: Limits) -> None:
    """Counts the marks outside strings, a piece at a time, so that nothing is built to learn that it is too much."""
    count, is_in_string, start = 0, False, 0
    while start < len(text):
        piece = text[start : start + _PIECE].replace("\\\\", "")
        # A backslash that is left at the end escapes the next piece's first character.
        start += _PIECE + piece.endswith("\\")
        parts = piece.replace('\\"', "").split('"')
        count += _marks_in("".join(parts[is_in_string::2]))
        is_in_string ^= len(parts) % 2 == 0
        limits.check("max_json_values", count, "The number of keys and values in the JSON")


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while containers := [item for item in level if isinstance(item, dict | list)]:
        depth += 1
        level = [child for item in containers for child in (item.values() if isinstance(item, dict) else item)]
    return depth


def _mended(value: Any) -> Any:
    if isinstance(value, str):
        return mend_text(value)
    if isinstance(value, list):
        return [_mended(item) for item in value]
    if isinstance(value, dict):
        return {mend_text(key): _mended(item) for key, item in value.items()}
    return value


def _refuse_constant(name: str) -> NoReturn:
    raise InvalidInput(f"{name} is not a JSON number. Send null or a string instead.")
