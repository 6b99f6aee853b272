"""A scripted stand-in for a code-review agent. It follows the instructions and hints that it is given."""

from dataclasses import dataclass
from itertools import count

from app.cli.client import Client, Data

SKILL = "code-review"
CHECK_ONCE = "check once that they are up"
WAIT = "wait until each reports ready (poll for up to 90 seconds)"

# Seconds that each repository's services take to start.
START_UP = {
    "docs-site": 0,
    "mobile-app": 0,
    "ledger": 0,
    "billing-api": 40,
    "search-api": 25,
    "orders-api": 15,
    "auth-service": 20,
    "notifications": 10,
    "inventory": 30,
    "reporting": 55,
}
NEEDS_FIXTURES = "ledger"

_START = """mutation($input: StartExecutionInput!) { startExecution(input: $input) {
  id skillVersion { instructions } hints { knowledge { id } content } } }"""
_STEPS = "mutation($id: ID!, $steps: [StepInput!]!) { recordSteps(executionId: $id, steps: $steps) { id } }"
_FINISH = "mutation($input: FinishExecutionInput!) { finishExecution(input: $input) { id } }"
_REMEMBER = "mutation($input: RememberInput!) { remember(input: $input) { id } }"


@dataclass(frozen=True)
class Review:
    id: str
    repository: str
    succeeded: bool
    used_hint: bool


class ScriptedAgent:
    def __init__(self, client: Client) -> None:
        self.client = client
        self._pull_requests = count(101)

    def review(self, repository: str) -> Review:
        number = next(self._pull_requests)
        opening = {
            "skillId": SKILL,
            "capability": "run-tests",
            "task": f"Review pull request {number} in {repository}",
            "inputs": {"repository": repository, "pull_request": str(number)},
            "context": {"repository": repository},
        }
        run = self.client.send(_START, input=opening)["startExecution"]
        useful = [hint for hint in run["hints"] if "make fixtures" in hint["content"]]
        steps = _work(repository, waits=WAIT in run["skillVersion"]["instructions"], knows_fixtures=bool(useful))
        self.client.send(_STEPS, id=run["id"], steps=steps)

        error = steps[-1].get("error")
        closing = {
            "executionId": run["id"],
            "result": "FAILED" if error else "SUCCEEDED",
            "outputs": {"verdict": "inconclusive" if error else "approve"},
            "error": error,
            "hints": [{"knowledgeId": hint["knowledge"]["id"], "used": hint in useful} for hint in run["hints"]],
        }
        self.client.send(_FINISH, input=closing)
        return Review(run["id"], repository, succeeded=not error, used_hint=bool(useful))

    def remember(self, review: Review, lesson: str) -> str:
        fields = {
            "content": lesson,
            "context": {"repository": review.repository},
            "executionIds": [review.id],
        }
        return str(self.client.send(_REMEMBER, input=fields)["remember"]["id"])


def _work(repository: str, *, waits: bool, knows_fixtures: bool) -> list[Data]:
    steps: list[Data] = [
        {"tool": "git", "input": {"args": ["diff", "main"]}, "output": "3 files changed"},
        {"tool": "read_file", "input": {"path": "src/handlers.py"}, "output": "212 lines"},
    ]
    tests = {"tool": "run_tests", "input": {"command": "make test", "waitForServices": waits}}
    if START_UP[repository] and not waits:
        return [*steps, {**tests, "error": f"Connection refused: {repository} is not ready"}]
    if repository == NEEDS_FIXTURES:
        if not knows_fixtures:
            steps.append({**tests, "error": "No such table: accounts"})
        steps.append({"tool": "run_tests", "input": {"command": "make fixtures"}, "output": "Fixtures loaded"})
    return [
        *steps,
        {**tests, "output": "All tests passed"},
        {"tool": "post_review", "input": {"verdict": "approve"}},
    ]
