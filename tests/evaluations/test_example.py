"""The example skill's cases, run for real in the sandbox."""

from tests.evaluations.support import apply, evaluate, own_server, propose
from tests.harness import ROOT, Workspace, refused
from tests.runners.support import PYTHON, PYTHON_HOME, needs_sandbox

SKILL, AGENT = ROOT / "examples/code-review", ROOT / "examples/scripted-agent"
SCRIPT = "scripts/start-services.sh"
BROKEN = "edge-cases/reviews-a-repository-without-services"
WAITS = "sh services start\nfor i in 1 2 3 4 5 6 7 8 9; do sh services status && exit 0; done\nexit 1\n"


@needs_sandbox
def test_a_change_that_fixes_three_and_deletes_the_case_it_breaks_is_blocked(server, tmp_path):
    runner = {"runner_command": f"{PYTHON} {AGENT}/agent.py", "runner_expose": f"{AGENT},{PYTHON_HOME}"}
    with own_server(server, tmp_path, **runner) as own:
        ws = Workspace(own)
        ws.operator.publish({str(p.relative_to(SKILL)): p.read_bytes() for p in SKILL.rglob("*") if p.is_file()})
        proposal = propose(ws, {SCRIPT: WAITS, f"evals/{BROKEN}.yaml": None}, skillId="code-review")

        evaluation = evaluate(ws.agent, proposalId=proposal)

        assert "3 fixed, 1 broken" in evaluation["summary"]
        with refused("CONFLICT", BROKEN):
            apply(ws, proposal)
    tools = [call["tool"] for call in evaluation["results"]["basic/approves-a-clean-change"]["after"]["trajectory"]]
    assert {"git", SCRIPT, "run_tests", "post_review"} <= set(tools)
