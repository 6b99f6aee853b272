"""The schema, assembled from each area's root fields."""

from graphql import GraphQLError
from strawberry.schema.config import StrawberryConfig
from strawberry.tools import merge_types
from strawberry.types import ExecutionContext

from app.api.errors import drop_tracebacks, explain
from app.api.graphql.fast_path import Executor, FastSchema
from app.api.graphql.resolvers import (
    administration,
    agent_files,
    erasure,
    evaluations,
    examples,
    executions,
    improvements,
    inspection,
    journals,
    knowledge,
    library,
    passes,
    policy,
    proposals,
    recall,
    skills,
    spending,
    timeline,
    traces,
    trials,
    updates,
    verdicts,
    webhooks,
)
from app.api.graphql.scalars import SCALARS
from app.api.graphql.validation import OperationValidation
from app.infra.operating.visits import note_refusal
from living_skills.errors import InvalidInput


def _add_code(error: GraphQLError) -> None:
    """Gives the error a code, and masks an unexpected one."""
    if "code" in (error.extensions or {}):
        return
    cause: BaseException = error
    while isinstance(cause, GraphQLError) and cause.original_error:
        cause = cause.original_error
    if error.path is None and isinstance(cause, GraphQLError):
        # The document or its variables do not fit the schema, and graphql-core has said how.
        error.extensions = {"code": InvalidInput.code}
        note_refusal(InvalidInput(error.message))
        return
    refusal = explain(cause)
    if refusal is not cause:
        error.message = refusal.message
    error.extensions = {"code": refusal.code, **refusal.details}


class Schema(FastSchema):
    def process_errors(self, errors: list[GraphQLError], execution_context: ExecutionContext | None = None) -> None:
        for error in errors:
            _add_code(error)
            drop_tracebacks(error)


_QUERIES = (
    administration.AdministrationQueries,
    administration.ErasureQueries,
    erasure.RetentionQueries,
    policy.PolicyQueries,
    agent_files.AgentFilesQueries,
    journals.JournalsQueries,
    passes.PassesQueries,
    library.LibraryQueries,
    timeline.TimelineQueries,
    spending.SpendingQueries,
    evaluations.EvaluationQueries,
    examples.ExampleQueries,
    improvements.ImprovementQueries,
    trials.TrialQueries,
    traces.TraceQueries,
    webhooks.WebhookQueries,
    proposals.ProposalQueries,
    recall.RecallQueries,
    knowledge.KnowledgeQueries,
    executions.ExecutionQueries,
    verdicts.VerdictQueries,
    inspection.InspectionQueries,
    skills.DiscoveryQueries,
    skills.SkillQueries,
    updates.InboxQueries,
)
_MUTATIONS = (
    administration.AdministrationMutations,
    erasure.ErasureMutations,
    spending.SpendingMutations,
    policy.PolicyMutations,
    agent_files.AgentFilesMutations,
    journals.JournalsMutations,
    passes.PassesMutations,
    library.LibraryMutations,
    evaluations.EvaluationMutations,
    examples.ExampleMutations,
    improvements.ImprovementMutations,
    trials.TrialMutations,
    proposals.ProposalMutations,
    knowledge.KnowledgeMutations,
    executions.ExecutionMutations,
    verdicts.VerdictMutations,
    skills.SkillMutations,
)

schema = Schema(
    query=merge_types("Query", _QUERIES),
    mutation=merge_types("Mutation", _MUTATIONS),
    subscription=merge_types("Subscription", (timeline.Subscription, updates.UpdateSubscriptions)),
    extensions=[OperationValidation],
    execution_context_class=Executor,
    config=StrawberryConfig(scalar_map=SCALARS),
)
