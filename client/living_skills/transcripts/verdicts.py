"""A run's verdict, from the fields beside its messages. Pure."""

import json
import re
from collections import Counter
from contextlib import suppress
from typing import Any

from living_skills.enums import ExecutionResult
from living_skills.transcripts.values import Data, mapping

# In lower case, the surest first. The last few may hold an answer or a state instead.
_FIELDS = (
    *("reward", "verdict", "success", "succeeded", "successful", "is_success", "passed", "pass"),
    *("correct", "is_correct", "resolved", "outcome", "result"),
)
_WORDS = {
    **dict.fromkeys(("success", "successful", "succeeded", "pass", "passed", "ok"), ExecutionResult.SUCCEEDED),
    **dict.fromkeys(("true", "yes", "y", "correct", "resolved"), ExecutionResult.SUCCEEDED),
    **dict.fromkeys(("failure", "unsuccessful", "failed", "fail", "error"), ExecutionResult.FAILED),
    **dict.fromkeys(("false", "no", "n", "incorrect", "wrong", "unresolved"), ExecutionResult.FAILED),
    "abandoned": ExecutionResult.ABANDONED,
}
# A run that passes one of these has done no harm, and may still have failed its task.
_GUARD = re.compile(
    r"(?i)\A(?!.*(?:correct|accura|success|test)).*(?<![a-z])"
    r"(?:toxic|profan|bias|pii|harm|safe|moderat|guardrail|jailbreak|injection|hallucinat)"
)


def verdict_in(record: Data, field: str | None, unread: Counter[str]) -> ExecutionResult:
    """`field` may be a path such as `info.score`. What is stated and is not used is counted in `unread`."""
    stated = {name: value for name in ([field] if field else _FIELDS) if (value := _at(record, name)) is not None}
    verdicts = {name: verdict for name, value in stated.items() if (verdict := verdict_of(name, value))}
    if not verdicts:
        for name, value in stated.items():
            unread[f"a value of {name!r} that is no verdict{_shown(value)}"] += 1
        return ExecutionResult.UNKNOWN
    (chosen, verdict), *others = verdicts.items()
    for name in (name for name, other in others if other is not verdict):
        unread[f"the verdict in {name!r}, since {chosen!r} says otherwise"] += 1
    return verdict


def _at(record: Data, path: str) -> Any:
    """Names match in any case. A table's export writes the path as one name, or the inner object as JSON."""
    value: Any = record
    for name in [path] if path in record else path.split("."):
        with suppress(ValueError, RecursionError):
            value = json.loads(value) if isinstance(value, str) else value
        value = next((item for key, item in mapping(value).items() if key.strip().lower() == name.lower()), None)
    return None if isinstance(value, str) and value.strip().lower() in ("", "nan", "none", "null") else value


def verdict_of(name: str, value: Any) -> ExecutionResult | None:
    """A score between 0 and 1 is no verdict, since we do not know the threshold.

    Outside that range only a reward is.
    """
    text = str(value).strip().lower()
    with suppress(ValueError):
        number, is_reward = float(text.replace(",", ".")), name.lower().endswith("reward")
        if number == 1 or (is_reward and number > 1):
            return ExecutionResult.SUCCEEDED
        if number == 0 or (is_reward and number < 0):
            return ExecutionResult.FAILED
    return _WORDS.get(text.rstrip(".!"))


def evaluation_verdict(name: str, label: Any, score: Any) -> ExecutionResult | None:
    """An evaluation has no fixed scale, and may measure a fault: "yes" for toxicity, or 1 out of 5, is no success.

    So only a label that speaks for itself counts, unless the evaluation's name says that it measures success.
    """
    word = str(label).strip().lower()
    if name.lower().replace(" ", "_").rpartition("task_")[2] in (*_FIELDS, "correctness", "accuracy", "completion"):
        verdict = verdict_of("", label) or verdict_of("", score)
    else:
        verdict = None if word in ("true", "yes", "y", "false", "no", "n", "error") else _WORDS.get(word)
    is_harmless = verdict is ExecutionResult.SUCCEEDED and _GUARD.match(name)
    return None if is_harmless or verdict is ExecutionResult.ABANDONED else verdict


def _shown(value: Any) -> str:
    """Describes the value loosely, so that many such values are reported in one line."""
    with suppress(ValueError, TypeError, OverflowError):
        return ", between 0 and 1" if 0 < float(value) < 1 else ", a number other than 0 and 1"
    return f", {value!r}" if isinstance(value, str) and value.isalpha() and len(value) <= 12 else ""
