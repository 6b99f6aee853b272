import base64
import json
from concurrent.futures import ThreadPoolExecutor

from app.api.kafka.relay import cloud_event
from app.domain.examples import queries
from app.domain.service import Service
from app.infra.settings.server import Settings
from app.infra.store.log import ALL_EVENTS
from living_skills.packages.cases.suite import RecordedToolCall
from projections.examples import Example, Split
from projections.executions import Execution
from tests.api.mcp.support import over_http
from tests.harness import refused

RESULT = "added duplicates skipped skippedItems { place reason }"
TABLE = "task,answer,split\nWhere is my card?,cards,train\nI was charged twice,billing,dev\nMy zebra left,pets,test\n"
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "a1B2c3"


def add(api, table=TABLE, **more):
    columns = {"taskColumn": "task", "expectColumn": "answer", "splitColumn": "split" if table is TABLE else None}
    asked = {"skillId": "deploy", "table": base64.b64encode(table.encode()).decode(), **columns}
    return api.mutate("importExamples", RESULT, **asked | more)


def mine(api, limit=None):
    return api(f'mutation($n: Long) {{ mineExamples(skillId: "deploy", limit: $n) {{ {RESULT} }} }}', n=limit)


def listed(api, fields="id task split expect executionId"):
    return api(f'{{ examples(skillId: "deploy", first: 200) {{ nodes {{ {fields} }} }} }}')["nodes"]


def numbered(count, start=0):
    return "task,answer\n" + "".join(f"Question {number},yes\n" for number in range(start, start + count))


def test_a_table_is_imported_listed_shown_and_removed(ws, tmp_path):
    (tmp_path / "t.csv").write_text(f"{TABLE}Use {TOKEN},ok,\nNo answer,,train\nOdd,x,later\nMy zebra left,zoo,test\n")
    command = ["skill", "examples", "import", "deploy", tmp_path / "t.csv", "--task", "task", "--expect", "answer"]
    done = ws.cli(*command, "--split", "split", "--match", "equals")
    assert "Added 4 examples; 0 duplicates, 3 skipped." in done.stdout
    assert all(part in done.stderr for part in ("row 6: Its 'answer'", "row 7: Its split", "row 8: It has the same"))
    again = ws.cli_json(*command, "--split", "split", "--match", "equals")
    assert (again["added"], again["duplicates"], again["skipped"]) == (0, 4, 3)
    assert TOKEN not in str(listed(ws.operator))

    (held,) = [one for one in listed(ws.operator) if "zebra" in one["task"]]
    assert (held["split"], held["expect"]) == ("HELD_OUT", {"output": {"equals": "pets"}})
    assert held["id"] in ws.cli("skill", "examples", "list", "deploy", "--split", "held-out").stdout
    assert "My zebra left" in ws.cli("skill", "examples", "show", held["id"]).stdout
    assert ws.cli_json("skill", "examples", "remove", "deploy", held["id"]) == {"removed": 1}
    assert ws.operator('mutation { removeExamples(skillId: "deploy", everything: true) }') == 3
    assert (listed(ws.operator), add(ws.operator)["added"]) == ([], 3)


def test_a_refused_import_stores_nothing(ws):
    ws.admin("mutation($p: JSON!) { setPolicy(policy: $p) }", p={"metadata_only": ["private"]})
    position = ws.admin.position()
    with refused("LIMIT_EXCEEDED", "20,002", "LIVING_SKILLS_MAX_EXAMPLES"):
        add(ws.operator, numbered(20_002))
    with refused("INVALID_INPUT", "no column 'queue'"):
        add(ws.operator, expectColumn="queue")
    with refused("FORBIDDEN", "metadata"):
        add(ws.operator, project="private")
    assert ws.admin.position() == position


def test_a_table_too_large_for_one_transaction_is_stored_in_parts(ws):
    start = ws.admin.position()
    table = "task,answer\n" + "".join(f"Question {number},{'.' * 750_000}\n" for number in range(3))
    assert add(ws.operator, table)["added"] == len(listed(ws.operator, "id")) == 3
    assert [event["data"]["count"] for event in ws.admin.events(start, "data")] == [2, 1]


def test_imports_at_once_add_each_task_once_and_a_retry_gets_its_first_answer(ws):
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda start: add(ws.operator, numbered(20, start)), (0, 10, 20)))
    assert sum(one["added"] for one in results) == len(listed(ws.operator)) == 40
    assert [add(ws.operator, idempotencyKey="k")["added"] for _ in range(2)] == [3, 3]


def test_only_people_read_more_than_training_examples(ws):
    start = ws.admin.position()
    add(ws.operator)
    ids = {one["split"]: one["id"] for one in listed(ws.operator)}
    for api in (ws.agent, ws.reader):
        assert [one["task"] for one in listed(api)] == ["Where is my card?"]
        assert api("query($id: ID!) { example(id: $id) { task } }", id=ids["HELD_OUT"]) is None
        with refused("FORBIDDEN"):
            api('{ examples(skillId: "deploy", split: HELD_OUT) { totalCount } }')
        assert api.events(start, "summary") == [{"summary": "Added 3 examples of deploy from a table"}]
        assert api.events(start, types=["skill.example.added"]) == []
        assert api.http.get(f"/v1/observations/events/{start + 1}").status_code == 404
        assert api.http.get(f"/v1/observations/events/{start + 4}").status_code == 200
        with api.sse("subscription($p: Long) { timeline(after: $p) { type } }", p=start) as events:
            assert next(events) == {"type": "skill.examples.added"}


async def test_a_model_reads_only_training_examples_whatever_its_token(ws):
    add(ws.operator)
    async with over_http(ws.admin) as agent:
        (shown,) = (await agent.skill_examples(skillId="deploy"))["examples"]
    assert shown == {"task": "Where is my card?", "expect": '{"output": {"contains": ["cards"]}}'}


def test_a_projects_examples_are_its_own(ws):
    one, two = (ws.member("OPERATOR", name, projects=[name]) for name in ("one", "two"))
    add(ws.operator, numbered(1))
    assert add(one) == add(two) == {"added": 3, "duplicates": 0, "skipped": 0, "skippedItems": []}
    assert one('mutation { removeExamples(skillId: "deploy", everything: true) }') == 3
    assert sorted(str(example["project"]) for example in listed(two, "project")) == ["None", "two", "two", "two"]


def record_runs(api):
    def assess(run, reason):
        api(f'mutation {{ assessExecution(id: "{run}", verdict: FAILED, reason: "{reason}") {{ id }} }}')
        return run

    unmet = [{"name": "healthy", "kind": "POSTCONDITION", "passed": False}]
    steps = [{"tool": "ping", "input": {"host": "a"}, "output": {"up": True}}, {"tool": "push", "error": "denied"}]
    talk = [{"role": "USER", "text": "Hi"}, {"role": "ASSISTANT", "text": "Yes?"}, {"role": "USER", "text": "Deploy"}]
    return {
        "label": api.record(task="Which queue takes refunds?", outputs="billing"),
        "answer": api.record(task="Deploy the shop", outputs="Done.", steps=steps),
        "unmet": api.record("FAILED", task="Deploy the blog", conditions=unmet),
        "assessed": assess(api.record(task="Deploy the wiki"), "It skipped the backup."),
        "no verdict": api.record("UNKNOWN", task="Deploy a"),
        "no task": api.record(outputs="Done."),
        "several user turns": api.record(task="Hi", outputs="Done.", messages=talk),
        "no assessment or postcondition": api.record("FAILED", task="Deploy b"),
        "no replies": api.record(task="Deploy c", outputs="Done.", steps=[{"tool": "ping"}]),
    }


def test_runs_become_examples_once_or_the_reason_is_given(ws):
    runs = record_runs(ws.operator)
    first = mine(ws.operator, limit=2)
    reasons = {one["place"]: one["reason"] for one in first["skippedItems"]}
    assert all(why in reasons[runs[why]] for why in list(runs)[4:])
    taken = {one["executionId"] for one in listed(ws.operator)}
    assert len(taken & {runs["label"], runs["answer"]}) == len(taken & {runs["unmet"], runs["assessed"]}) == 1

    assert "Added 2 examples; 2 duplicates, 5 skipped" in ws.cli("skill", "examples", "mine", "deploy").stdout
    expects = {one["executionId"]: one["expect"] for one in listed(ws.operator)}
    assert expects[runs["label"]] == {"output": {"contains": ["billing"]}}
    assert expects[runs["unmet"]] == {"postconditions": ["healthy"]}
    assert "Done." in expects[runs["answer"]]["expectations"][0]
    assert "skipped the backup" in expects[runs["assessed"]]["expectations"][0]
    ws.operator('mutation { removeExamples(skillId: "deploy", everything: true) }')
    assert mine(ws.operator)["added"] == 0


def test_an_example_is_erased_with_its_run_or_by_its_id(ws, database):
    run = ws.agent.record(task="Where is the walrus?", outputs="pool")
    mine(ws.operator)
    add(ws.operator)
    ids = {one["task"]: one["id"] for one in listed(ws.operator)}
    ws.operator('mutation($id: ID!) { removeExamples(skillId: "deploy", ids: [$id]) }', id=ids["Where is the walrus?"])
    assert ids["Where is the walrus?"] in ws.cli("admin", "erase", run, "--reason", "Asked.").stdout
    ws.cli("admin", "erase", ids["My zebra left"], "--reason", "Asked.")

    left = str([list(database[name].find({"workspace": ws.name})) for name in database.list_collection_names()])
    assert [word in left for word in ("walrus", "zebra", "charged twice")] == [False, False, True]
    assert len(listed(ws.operator)) == 2


async def test_what_a_search_and_kafka_are_given(ws):
    runs = record_runs(ws.operator)
    mine(ws.operator)
    add(ws.operator, project="one")
    twin = ws.agent.record(task="my ZEBRA left!")
    async with Service.open(Settings(embedding_model="none"), ws.server.mongo_url) as service:
        view = service.system(ws.name).view
        every = [one for split in Split for one in await queries.examples_in(view, "deploy", split, 10)]
        others = [one for split in Split for one in await queries.examples_in(view, "deploy", split, 10, "two")]
        assert (len(every), len(others), len({one.fingerprint for one in every})) == (7, 4, 7)

        (mined,) = [one for one in every if one.execution_id == runs["answer"]]
        assert (await queries.as_case(view, await view.get(Example, mined.id))).recorded_calls == (
            RecordedToolCall("ping", {"host": "a"}, '{"up": true}'),
            RecordedToolCall("push", {}, "Error: denied"),
        )
        held = {one.execution_id for one in others if one.split is Split.HELD_OUT}
        found = await view.get_many(Execution, [twin, *runs.values()])
        assert await queries.is_held_out(view, list(found.values())) == {twin, *held}

        events = [one for one in await view.log.read(ALL_EVENTS, limit=200) if "example" in one.fact.type]
        sent = [json.loads(cloud_event(one, "0" * 64, with_content=True).whole.value) for one in events]
        assert len(sent) == 9 and not any(word in str(sent) for word in ("zebra", "held_out", "run_"))


def test_a_row_that_expects_a_secret_is_skipped_and_named(ws):
    result = add(ws.operator, f"task,answer\nWhich token?,{TOKEN}\n")
    assert (result["added"], [item["place"] for item in result["skippedItems"]]) == (0, ["row 2"])
    assert "looks like a secret" in result["skippedItems"][0]["reason"]


def test_an_import_does_not_bring_an_erased_row_back(ws):
    add(ws.operator)
    first, *others = listed(ws.operator)
    ws.cli("admin", "erase", first["id"], "--reason", "Asked to.")

    again = add(ws.operator)
    assert (again["added"], listed(ws.operator)) == (0, others)
    assert f"It was erased, as {first['id']}." in str(again["skippedItems"])


def test_an_erased_row_can_be_imported_once_it_is_corrected(ws):
    add(ws.operator, "task,answer\nWho pays?,Ana Ruiz\n")
    ws.cli("admin", "erase", listed(ws.operator)[0]["id"], "--reason", "It names a customer.")
    assert add(ws.operator, "task,answer\nWho pays?,the customer\n")["added"] == 1
