"""From a lesson to a version and back, without losing what was typed."""

from playwright.sync_api import expect

from tests.console.test_review import button, outcome
from tests.domain.evaluations.support import apply, publish, says
from tests.domain.proposals.test_taking_back import accept_case, reject
from tests.harness import skill_text

LESSON = "Wait for readiness before the first check"


def test_an_item_becomes_a_proposal_that_cites_it_and_discarding_the_edit_withdraws_that(ws, console):
    run = ws.agent.record("FAILED")
    item = ws.agent.remember(LESSON, executionIds=[run])["id"]
    other = ws.agent.remember("Fridays are frozen")["id"]
    page = console(ws.operator, f"/knowledge/{item}")
    page.get_by_role("link", name="Propose a change").click()
    text, dialog = page.get_by_label("Text of SKILL.md"), page.get_by_role("dialog")

    button(page, "Cite knowledge").click()
    dialog.get_by_label("Fridays are frozen").check()
    button(dialog, "Done").click()
    text.fill("---\nname: [oops\ndescription: Deploys.\n---\nDeploy it.")
    button(page, "Validate").click()
    expect(page.locator("form").get_by_role("status")).to_contain_text("breaks the header of SKILL.md")
    expect(button(page, "Propose and evaluate")).to_be_disabled()
    button(page, "Revert the file").click()
    button(dialog, "Cancel").click()
    assert "[oops" in text.input_value()
    button(page, "Revert the file").click()
    button(dialog, "Revert").click()
    expect(text).to_have_value(skill_text("deploy"))

    text.fill(skill_text("deploy", LESSON))
    page.get_by_label("What is the problem?").fill("It checks too early.")
    page.get_by_label("What should be better?").fill("It waits.")
    for name in ("Validate", "Propose and evaluate", "Back to editing"):
        button(page, name).click()
    [made] = ws.reader("{ proposals { nodes { id knowledge { nodes { id } } executions { nodes { id } } } } }")["nodes"]
    assert {node["id"] for node in made["knowledge"]["nodes"]} == {item, other}
    assert made["executions"]["nodes"] == [{"id": run}]

    button(page, "Discard the edit").click()
    expect(dialog).to_contain_text("Its proposal is withdrawn too")
    button(dialog, "Discard").click()
    expect(text).to_have_value(skill_text("deploy"))
    assert outcome(ws, made["id"])["state"] == "REJECTED"

    general = ws.agent.remember("A service that deploys slowly needs patience", skillId=None)["id"]
    page.goto(f"{ws.server.url}/#/knowledge/{general}")
    button(page, "Propose a change").click()
    dialog.get_by_label("Find a skill").fill("deploy")
    dialog.get_by_role("link", name="deploy").click()
    expect(page.get_by_role("heading", name="Cites 1 item of knowledge")).to_be_visible()


def test_a_case_is_proposed_again_after_a_rejection_and_its_edits_are_kept(ws, console):
    run = ws.agent.record("FAILED", task="Ship billing")
    reject(ws, accept_case(ws, run))
    ws.operator.propose()
    page = console(ws.operator, f"/runs/{run}")

    expect(page.get_by_text("Its proposal is rejected")).to_be_visible()
    button(page, "Propose as a case again").click()
    button(page.get_by_role("dialog"), "Propose").click()
    page.get_by_role("link", name="It waits for review").click()
    page.get_by_label("The case, as YAML").fill(says("Wait"))
    waiting = page.get_by_role("navigation", name="Waiting")
    waiting.get_by_text("It fails.").click()
    expect(page.get_by_label("The case, as YAML")).to_have_count(0)
    waiting.get_by_text("This failure should not happen again.").click()
    expect(page.get_by_label("The case, as YAML")).to_have_value(says("Wait"))


def test_a_rollback_warns_of_lost_cases_undoes_nothing_unseen_and_shows_on_what_it_undid(ws, console):
    publish(ws, {})
    proposal = ws.operator.propose(edits=[{"path": "evals/basic/waits.yaml", "content": says("Deploy")}])["id"]
    applied = apply(ws, proposal, "In a hurry.")["published"]["version"]
    page = console(ws.operator, "/skills/deploy/versions?version=1.0.0")
    dialog = page.get_by_role("dialog")

    def ask():
        button(page, "Roll back to this").click()
        expect(dialog).to_contain_text("evals/basic/waits.yaml is removed")
        dialog.get_by_label("Reason").fill("It was slower.")

    ask()
    later = apply(ws, ws.operator.propose()["id"], "In a hurry.")["published"]["version"]
    expect(page.get_by_role("navigation", name="Versions", include_hidden=True)).to_contain_text(later)
    button(dialog, "Roll back").click()
    expect(page.locator(".toast.bad")).to_contain_text(f"{later} was published just now")
    button(dialog, "Cancel").click()
    ask()
    button(dialog, "Roll back").click()

    expect(page.get_by_role("navigation", name="Versions")).to_contain_text("Rolled back to 1.0.0: It was slower.")
    expect(dialog).to_have_count(0)
    for path in (f"/skills/deploy/versions?version={applied}", f"/proposals/{proposal}"):
        page.goto(f"{ws.server.url}/#{path}")
        expect(page.locator(".notice", has_text="Rolled back in")).to_contain_text("It was slower.")
    expect(page.locator(".page-header .badge")).to_have_text("rolled back")


def test_a_limited_operator_who_is_no_owner_sees_their_change_and_no_control_that_would_be_refused(ws, console):
    page = console(ws.member("OPERATOR", "ana", projects=["shop"]), "/skills/deploy/versions")
    page.get_by_role("link", name="Edit").click()
    page.get_by_label("Text of SKILL.md").fill(skill_text("deploy", LESSON))
    page.get_by_label("What is the problem?").fill("It checks too early.")
    page.get_by_label("What should be better?").fill("It waits.")
    button(page, "Validate").click()
    button(page, "Propose and evaluate").click()

    expect(page.get_by_text("It waits for an owner")).to_be_visible()
    expect(page.get_by_text(LESSON)).to_be_visible()
    page.get_by_role("link", name="a proposal").click()
    expect(page.get_by_text("It cites no runs that you can see.")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)
    expect(button(page, "Reject")).to_have_count(0)

    ws.cli("skill", "owners", "deploy", "--add", "Ana")
    expect(button(page, "Reject")).to_be_visible()
