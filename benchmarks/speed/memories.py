"""Recall among 2,000 memories, beside mem0."""

from contextlib import nullcontext

from benchmarks.speed.figures import Row, in_turns, turn_of
from benchmarks.speed.stage import Stage, check, connect

_REMEMBER = """mutation($inputs: [RememberInput!]!) {
  rememberMany(inputs: $inputs, linkForReview: false) { duplicate error { message } } }"""
_RECALL = """query($task: String!, $first: Int) {
  recall(task: $task, first: $first) { content state reason knowledge { id } } }"""
_FIRST = 10
_BATCH = 100


def recalling(stage: Stage) -> list[Row]:
    conversations, workspace = stage.lines("recall.jsonl"), stage.workspace()
    texts = [memory for conversation in conversations for memory in conversation["memories"]]
    memories = [f"{texts[number % len(texts)]} (note {number})" for number in range(stage.count(2000))]
    # No question is asked twice, so no cache of questions could help.
    questions = list(
        dict.fromkeys(each["query"] for conversation in conversations for each in conversation["questions"])
    )
    with connect(workspace) as api:
        for start in range(0, len(memories), _BATCH):
            stored = api(_REMEMBER, inputs=[{"content": text} for text in memories[start : start + _BATCH]])
            check(not any(each["duplicate"] or each["error"] for each in stored), "memories were not stored")
    keyword_only = workspace.wait_for_index()
    check(not keyword_only, str(keyword_only))
    recalling = stage.peers.recalling(memories, questions, _FIRST) if stage.peers else nullcontext()
    with connect(workspace) as api, recalling as peer:
        unasked, found = iter(questions), []
        ask = turn_of(lambda: found.append(api(_RECALL, task=next(unasked), first=_FIRST)))
        ours, *theirs = in_turns([ask, *filter(None, [peer])], stage.count(30))
    check(sum(map(bool, found)) > len(found) / 2, "most questions recalled nothing")
    return [Row(f"recall among {len(memories):,} memories", ours, "mem0", theirs[0] if theirs else None, faster=4)]
