import { SkillDeciderDocument } from "@living-skills/frontend-contract";

import { useData } from "./reading";
import { useMay, useSession } from "./session";

/** Only for hiding controls. An operator who is limited to projects decides only for skills that they own. */
export function useMayDecide(skillId: string | null | undefined): boolean {
  const isOperator = useMay("OPERATOR");
  const mustAsk = !!useSession().viewer.projects && isOperator && !!skillId;
  const { data } = useData(SkillDeciderDocument, { id: skillId ?? "" }, { enabled: mustAsk });
  // A skill that is only proposed has no owner yet.
  return mustAsk ? !!data && (data.skill?.viewerMayDecide ?? true) : isOperator;
}
