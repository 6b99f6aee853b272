import { ReviewCountsDocument } from "@living-skills/frontend-contract";

import { useData } from "../data/reading";
import { useMay } from "../data/session";

/** How many things wait for a decision, for the sidebar. */
export function useWaitingCount(): number | undefined {
  const { data } = useData(ReviewCountsDocument, { withLearning: useMay("AGENT") });
  if (!data) return undefined;
  const alsoProposals = data.learningReviewQueue?.nodes.filter(({ nature }) => nature === "INSTRUCTIONS").length ?? 0;
  return Object.values(data).reduce((sum, list) => sum + (list.totalCount ?? 0), 0) - alsoProposals;
}
