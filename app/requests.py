"""What every command's request has in common, whichever interface it came through."""

import hashlib
import json
import secrets
import unicodedata
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
)
from pydantic.alias_generators import to_camel

from app.errors import InvalidInput


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be blank")
    return text


def _one_line(text: str) -> str:
    if any(unicodedata.category(character) == "Cc" for character in text):
        raise ValueError("must not hold control characters")
    return text


def _as_stored(moment: datetime) -> datetime:
    try:
        return moment.astimezone(UTC).replace(microsecond=moment.microsecond // 1000 * 1000)
    except OverflowError:
        raise ValueError("is out of range") from None


def _as_pairs(context: Any) -> Any:
    if not isinstance(context, dict):
        raise ValueError('must be an object, such as {"service": "billing"}')
    return {
        key: value if isinstance(value, str) else json.dumps(value, sort_keys=True, default=str)
        for key, value in context.items()
        if value is not None
    }


Text = Annotated[str, AfterValidator(_not_blank)]
Name = Annotated[str, Field(max_length=200), AfterValidator(_not_blank), AfterValidator(_one_line)]
Key = Annotated[str, Field(min_length=1, max_length=500)]
Moment = Annotated[AwareDatetime, AfterValidator(_as_stored)]
Context = Annotated[dict[str, str], BeforeValidator(_as_pairs)]


class Input(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", alias_generator=to_camel, populate_by_name=True)

    @classmethod
    def parse(cls, fields: Mapping[str, Any]) -> Self:
        """A field given as None takes its default."""
        try:
            return cls.model_validate({name: value for name, value in fields.items() if value is not None})
        except ValidationError as error:
            problems = (
                f"`{_path(problem['loc'])}`: " + problem["msg"].removeprefix("Value error, ")
                for problem in error.errors()[:5]
            )
            raise InvalidInput("; ".join(problems) + ".") from None


def _path(location: tuple[int | str, ...]) -> str:
    return ".".join(to_camel(str(part)) if depth == 0 else str(part) for depth, part in enumerate(location))


class Request(Input):
    idempotency_key: Key | None = None

    def fingerprint(self) -> str:
        """Leaves out defaults, so that a field added in a later release changes no stored fingerprint."""
        fields = self.model_dump(exclude={"idempotency_key"}, exclude_defaults=True)
        return digest_of_json([type(self).__name__, fields])


def digest_of_json(value: Any) -> str:
    def plain(item: Any) -> str:
        return hashlib.sha256(item).hexdigest() if isinstance(item, bytes) else str(item)

    return hashlib.sha256(json.dumps(value, sort_keys=True, default=plain).encode()).hexdigest()


def new_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(12)}"


def derived_id(prefix: str, *parts: str | None) -> str:
    """The same id whenever the parts are the same."""
    return f"{prefix}_{digest_of_json(parts)[:24]}"
