"""Every tool. None applies a proposal, rolls back or changes the state of knowledge, whatever the token."""

from app.api.mcp.tools import changing, evaluating, looking_back, memory, running, skills

TOOLS = {
    tool.definition.name: tool
    for tool in (
        skills.skill_search,
        running.skill_start,
        running.skill_finish,
        memory.remember,
        running.knowledge_lookup,
        skills.skill_inspect,
        memory.skill_memory,
        memory.knowledge_explore,
        looking_back.skill_executions,
        looking_back.skill_history,
        looking_back.skill_diff,
        changing.skill_validate,
        changing.skill_propose,
        evaluating.skill_evaluate,
    )
}
