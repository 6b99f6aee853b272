"""From a skill's first version to its second, told as it happens."""

from collections.abc import Callable

from app.cli.client import Client, Data
from app.cli.demo.agent import CHECK_ONCE, NEEDS_FIXTURES, SKILL, START_UP, WAIT, Review, ScriptedAgent
from app.cli.demo.example import examples
from app.cli.importing import upload
from app.cli.output import percent
from app.errors import Forbidden
from app.limits import Limits
from app.packages.sources import scan

Tell = Callable[[str], None]

_TOKEN = "mutation($input: CreateTokenInput!) { createToken(input: $input) { secret } }"
_CONFIRM = "mutation($id: ID!, $reason: String!) { confirmKnowledge(id: $id, reason: $reason) { id } }"
_PROPOSE = "mutation($input: ProposeInput!) { propose(input: $input) { id } }"
_APPLY = "mutation($id: ID!) { applyProposal(id: $id) { published { id version } } }"
_TEXT = 'query($id: ID!) { skill(id: $id) { current { file(path: "SKILL.md") { text } } } }'
_METRICS = """query($id: ID!, $version: String) {
  skill(id: $id) { metrics(version: $version) { executions failed successRate } } }"""
_WHY = "query($id: ID!) { provenance(kind: VERSION, id: $id, depth: 2) { edges { relation } } }"


def play(admin: Client, tell: Tell) -> None:
    tell("This is a demo. Its runs are scripted: no model and no real repository is involved.")
    tell("Everything else is real, and goes through the public GraphQL API.\n")
    owner = _member(admin, "skill-owner", "OPERATOR")
    agent = ScriptedAgent(_member(admin, "review-agent", "AGENT"))

    [imported] = upload(owner, scan(str(examples() / SKILL), Limits(), source="demo"))
    first = imported["version"]
    tell(f"1. The skill's owner publishes {SKILL} {first}, with its contract, tools and evals.")

    _learn_a_local_fact(agent, owner, tell)
    failures, memories = _fail_alike(agent)
    before = _metrics(owner, first)
    tell(
        f"5. Of {before['executions']} runs, {before['failed']} fail alike: the tests start before a service is ready."
    )
    tell(f"   The agent remembers {len(memories)} start-up times. They stay knowledge, outside the skill's files.")

    proposal = _propose(agent, failures, memories)
    tell(f'6. The general lesson belongs in the skill. The agent proposes to replace "{CHECK_ONCE}"')
    tell(f'   with "{WAIT}", citing those runs and memories.')
    try:
        agent.client.send(_APPLY, id=proposal)
    except Forbidden as refusal:
        tell(f"   It cannot apply its own proposal: {refusal.message}")
    published = owner.send(_APPLY, id=proposal)["applyProposal"]["published"]
    tell(f"7. The owner applies it as {SKILL} {published['version']}.")

    for repository in START_UP:
        agent.review(repository)
    after = _metrics(owner, published["version"])
    tell(
        f"8. New runs do better: {percent(after['successRate'])} of {after['executions']} succeed, "
        f"against {percent(before['successRate'])} of {before['executions']}. The earlier runs still show {first}."
    )
    relations = [edge["relation"] for edge in owner.send(_WHY, id=published["id"])["provenance"]["edges"]]
    tell(
        f"9. Provenance leads from {published['version']} to its proposal, and on to "
        f"{relations.count('draws_on')} memories and {relations.count('cites')} runs."
    )


def _learn_a_local_fact(agent: ScriptedAgent, owner: Client, tell: Tell) -> None:
    agent.review("docs-site")
    agent.review("mobile-app")
    lesson = f"In {NEEDS_FIXTURES}, run `make fixtures` before the tests, or they fail on missing tables."
    knowledge = agent.remember(agent.review(NEEDS_FIXTURES), lesson)
    tell(f'2. An agent reviews pull requests, and finds something about one repository:\n   "{lesson}"')
    owner.send(_CONFIRM, id=knowledge, reason="The repository's Makefile agrees.")
    tell("3. An agent's word confirms nothing. The owner checks, and confirms it.")
    helped = sum(agent.review(NEEDS_FIXTURES).used_hint for _ in range(2))
    tell(f"4. The next {helped} runs in {NEEDS_FIXTURES} are offered it as a hint, and use it.")


def _fail_alike(agent: ScriptedAgent) -> tuple[list[Review], list[str]]:
    slow = [repository for repository, seconds in START_UP.items() if seconds]
    reviews = [agent.review(repository) for repository in slow + slow[:2]]
    failures = [review for review in reviews if not review.succeeded]
    memories = [
        agent.remember(review, f"{review.repository} needs about {START_UP[review.repository]} s to get healthy.")
        for review in failures
    ]
    return failures, list(dict.fromkeys(memories))


def _propose(agent: ScriptedAgent, failures: list[Review], memories: list[str]) -> str:
    text = agent.client.send(_TEXT, id=SKILL)["skill"]["current"]["file"]["text"]
    fields = {
        "skillId": SKILL,
        "problem": "Tests start before the services are ready, because the procedure checks only once.",
        "expectedEffect": "Runs no longer fail with a refused connection.",
        "edits": [{"path": "SKILL.md", "content": text.replace(CHECK_ONCE, WAIT)}],
        "executionIds": [review.id for review in failures],
        "knowledgeIds": memories,
    }
    return str(agent.client.send(_PROPOSE, input=fields)["propose"]["id"])


def _member(admin: Client, name: str, role: str) -> Client:
    return Client(admin.url, admin.send(_TOKEN, input={"name": name, "role": role})["createToken"]["secret"])


def _metrics(client: Client, version: str) -> Data:
    return dict(client.send(_METRICS, id=SKILL, version=version)["skill"]["metrics"])
