"""Conditions on documents, as MongoDB queries and as tests in memory. The two must agree."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from app.infra.store.driver import Row

_MENTION_LENGTH = 1000


@dataclass(frozen=True)
class Between:
    """Matches values from `low` to `high`, both included. None leaves that side open."""

    low: Any = None
    high: Any = None


@dataclass(frozen=True)
class Mentions:
    """Matches text that holds this text, in any case."""

    text: str

    @property
    def pattern(self) -> str:
        # An accent may be typed as a character of its own, as macOS does.
        text = self.text[:_MENTION_LENGTH]
        spellings = dict.fromkeys([text, unicodedata.normalize("NFC", text), unicodedata.normalize("NFD", text)])
        return "|".join(map(re.escape, spellings)).replace("\0", r"\x00")


@dataclass(frozen=True)
class AllOf:
    """Matches a list that holds each of these values."""

    values: tuple[Any, ...]


@dataclass(frozen=True)
class NoneOf:
    """Matches a value, or the lack of one, that is none of these, or a list that holds none of them."""

    values: tuple[Any, ...]


# Field → a value, a list of values, or one of the above. A field given as None is not filtered on.
# A field may be a path, `a.b`, or several of which any may match, `a|b`.
Where = Mapping[str, Any]


def as_query(where: Where) -> list[Row]:
    return [
        {"$or": [{path: test} for path in name.split("|")]} if "|" in name else {name: test}
        for name, wanted in where.items()
        if (test := _test(wanted))
    ]


def holds(document: object, where: Where) -> bool:
    return all(
        any(_field_matches(_values(document, path.split(".")), part) for path in name.split("|"))
        for name, wanted in where.items()
        if _test(wanted)
        for part in (wanted.values if isinstance(wanted, AllOf) else [wanted])
    )


def _test(wanted: Any) -> Row:
    if isinstance(wanted, list):
        return {"$in": wanted}
    if isinstance(wanted, AllOf):
        return {"$all": list(wanted.values)}
    if isinstance(wanted, NoneOf):
        return {"$nin": list(wanted.values)} if wanted.values else {}
    if isinstance(wanted, Between):
        return {name: bound for name, bound in (("$gte", wanted.low), ("$lte", wanted.high)) if bound is not None}
    if isinstance(wanted, Mentions):
        return {"$regex": wanted.pattern, "$options": "i"}
    return {} if wanted is None else {"$eq": wanted}


def _values(value: Any, path: list[str]) -> Iterator[Any]:
    if isinstance(value, tuple):
        for item in value:
            yield from _values(item, path)
    elif path and value is not None:
        yield from _values(getattr(value, path[0]), path[1:])
    else:
        yield value


def _field_matches(values: Iterator[Any], wanted: Any) -> bool:
    if isinstance(wanted, NoneOf):
        return not any(value in wanted.values for value in values)
    return any(_matches(value, wanted) for value in values)


def _matches(value: Any, wanted: Any) -> bool:
    if isinstance(wanted, list):
        return value in wanted
    if isinstance(wanted, Between):
        return (
            value is not None
            and (wanted.low is None or value >= wanted.low)
            and (wanted.high is None or value <= wanted.high)
        )
    if isinstance(wanted, Mentions):
        return value is not None and bool(re.search(wanted.pattern, value, re.IGNORECASE))
    return bool(value == wanted)
