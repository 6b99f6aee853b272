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
    _, few = round_trips(empty, database)
    add("cdefghijklmnop")
    skills, many = round_trips(empty, database)

    assert 0 < many <= few + 2
    assert [[run["steps"]["nodes"] for run in skill["executions"]["nodes"]] for skill in skills] == [
        [[{"tool": name}]] * 2 for name in "abcdefghijklmnop"
    ]
