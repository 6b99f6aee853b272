from base64 import b64encode

from tests.harness import eventually, skill_text

NESTED = """{ skills { nodes { current { instructions } metrics { executions } executions {
  totalCount nodes { skillVersion { skill { id } } steps { nodes { tool } } } } } } }"""


def round_trips(ws, database):
    database.command("profile", 2)
    try:
        skills = ws.reader(NESTED)["nodes"]
    finally:
        database.command("profile", 0)
    reads = [entry for entry in database.system.profile.find() if ws.name in str(entry["command"])]
    database.system.profile.drop()
    return skills, len(reads)


def test_a_nested_query_takes_no_more_round_trips_for_more_rows(empty, database):
    def add(names):
        for name in names:
            empty.operator.add_skill(name)
            for _ in range(2):
                empty.agent.record(skillId=name, steps=[{"tool": name}])

    add("ab")
    few = min(round_trips(empty, database)[1] for _ in range(3))
    add("cdefghijklmnop")
    skills, _ = round_trips(empty, database)

    # Background work on the new runs reads too, until it is done.
    eventually(lambda: 0 < round_trips(empty, database)[1] <= few + 2, seconds=20)
    assert [[run["steps"]["nodes"] for run in skill["executions"]["nodes"]] for skill in skills] == [
        [[{"tool": name}]] * 2 for name in "abcdefghijklmnop"
    ]


def test_the_largest_page_has_its_nested_pages(empty):
    packages = [
        {"path": f"s{n}", "files": [{"path": "SKILL.md", "content": b64encode(skill_text(f"s{n}").encode()).decode()}]}
        for n in range(200)
    ]
    empty.operator.mutate("importSkills", "id", packages=packages)

    skills = empty.reader("{ skills(first: 200) { nodes { health { status } versions { totalCount nodes { id } } } } }")

    assert [skill["versions"]["totalCount"] for skill in skills["nodes"]] == [1] * 200
