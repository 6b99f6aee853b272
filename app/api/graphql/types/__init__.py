"""Object types. They refer to each other in a ring, so a reference across modules goes through here."""

from typing import TYPE_CHECKING, Annotated

import strawberry

if TYPE_CHECKING:
    from app.api.graphql.types.evaluations import Evaluation as Evaluation
    from app.api.graphql.types.executions import Execution as Execution
    from app.api.graphql.types.knowledge import Knowledge as Knowledge
    from app.api.graphql.types.proposals import Proposal as Proposal
    from app.api.graphql.types.skills import Skill as Skill
    from app.api.graphql.types.skills import SkillVersion as SkillVersion
else:
    Evaluation = Annotated["Evaluation", strawberry.lazy(f"{__name__}.evaluations")]
    Execution = Annotated["Execution", strawberry.lazy(f"{__name__}.executions")]
    Knowledge = Annotated["Knowledge", strawberry.lazy(f"{__name__}.knowledge")]
    Proposal = Annotated["Proposal", strawberry.lazy(f"{__name__}.proposals")]
    Skill = Annotated["Skill", strawberry.lazy(f"{__name__}.skills")]
    SkillVersion = Annotated["SkillVersion", strawberry.lazy(f"{__name__}.skills")]
