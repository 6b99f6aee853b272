"""Other tests fork their commands from a loaded template. Here each part of the CLI does its own imports."""

import pytest

from tests.harness import run_cli


@pytest.mark.parametrize(
    "words", ["", "skill", "execution", "knowledge", "proposal", "learn", "policy", "token", "admin"]
)
def test_each_group_of_commands_loads_in_a_new_interpreter(words):
    assert "Usage" in run_cli(*words.split(), "--help", fresh=True).stdout


def test_a_forked_command_answers_as_a_fresh_one_does(ws):
    for words, code in (("skill list --json", 0), ("skill inspect missing", 1), ("skill inspect --nonsense", 2)):
        forked, fresh = (ws.cli(*words.split(), code=code, fresh=fresh) for fresh in (False, True))
        assert (forked.stdout, forked.stderr) == (fresh.stdout, fresh.stderr)
        assert forked.stdout or forked.stderr
