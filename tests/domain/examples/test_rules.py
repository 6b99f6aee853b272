import random
from collections import Counter
from datetime import UTC, datetime

import pytest

from app.domain.examples.rules import NewExample, additions, content_of
from projections.examples import Example, Split

TRAIN, VALIDATION, HELD_OUT = Split
WORDS = [f"w{number}" for number in range(500)]
TASKS = [" ".join(random.Random(seed).sample(WORDS, 9)) for seed in range(400)]


def new(task, answer="a", split=None, project=None):
    content = content_of(task=task, expect={"output": {"contains": [answer]}})
    return NewExample(place=task, content=content, project=project, split=split)


def stored(result):
    known = {"skill_id": "s", "execution_id": None, "added_at": datetime.now(UTC)}
    return [
        Example(id=f"ex_{at}", project=one.project, split=split, **known, **vars(one.content))
        for at, (one, split) in enumerate(result.examples)
    ]


def splits(result):
    return {one.place: split for one, split in result.examples}


@pytest.mark.parametrize(
    "tasks", [TASKS, [f"Please look at the ticket below and say which of our queues takes it: {n}" for n in range(400)]]
)
def test_half_is_for_training_whatever_the_order_and_though_all_fill_in_one_template(tasks):
    given = splits(additions([], [*map(new, tasks)]))
    assert given == splits(additions([], [*map(new, reversed(tasks))]))
    assert [Counter(given.values())[split] for split in Split] == pytest.approx([200, 100, 100], abs=30)


def test_near_duplicates_stay_together_within_an_import_and_across_imports():
    shouted, polite = [f"{task.upper()}!" for task in TASKS], [f"Hello, {task}" for task in TASKS]
    first = additions([], [*map(new, TASKS + shouted)])
    given = splits(first) | splits(additions(stored(first), [*map(new, polite)]))
    assert all(len({given[task] for task in same}) == 1 for same in zip(TASKS, shouted, polite, strict=True))


def test_a_tables_split_wins_and_validation_comes_out_of_its_training_rows():
    rows = [new(task, split=TRAIN) for task in TASKS[:300]] + [new(task, split=HELD_OUT) for task in TASKS[300:]]
    given = splits(additions([], rows))
    assert [task for task in TASKS if given[task] is HELD_OUT] == TASKS[300:]
    assert Counter(given.values())[VALIDATION] == pytest.approx(100, abs=25)
    assert Counter(splits(additions([], [*rows, new("own", split=VALIDATION)])).values())[TRAIN] == 300


def test_no_training_example_repeats_a_held_out_row():
    task = TASKS[0]
    rows = [new(task, split=TRAIN), new(f"{task} thanks", split=TRAIN), new(task, split=HELD_OUT)]
    result = additions([], [*rows, new("own", split=VALIDATION)])
    assert splits(result) == {task: HELD_OUT, f"{task} thanks": VALIDATION, "own": VALIDATION}
    assert len(result.duplicates) == 1 and f"{task} thanks" in result.warnings[0]


def test_a_task_is_kept_once_for_a_project_and_a_conflict_is_named():
    before = stored(additions([], [new("shared"), new("own", project="one")]))
    rows = [new(" shared ", project="two"), new("own", project="two"), new("own", "b", project="one")]
    result = additions(before, rows)
    assert [(one.place, one.project) for one, _ in result.examples] == [("own", "two")]
    assert [one.place for one in result.duplicates] == [" shared "]
    assert [one.reason for one in result.skipped] == [
        "It has the same task as example ex_1, and expects something else."
    ]


def test_a_split_column_that_comes_too_late_names_the_rows_that_it_cannot_move():
    first = additions([], [new(TASKS[0], split=HELD_OUT), new(TASKS[1], split=VALIDATION)])
    again = additions(stored(first), [new(TASKS[0], split=HELD_OUT), new(TASKS[1], split=HELD_OUT)])
    [warning] = again.warnings
    assert (again.examples, len(again.duplicates)) == ([], 2)
    assert f"(1: {TASKS[1]})" in warning
