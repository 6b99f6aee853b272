import {
  ReviewAcceptLearningChangeDocument,
  ReviewLearningChangeDocument,
  ReviewRejectLearningChangeDocument,
} from "@living-skills/frontend-contract";
import { useState } from "react";
import { Link } from "react-router";

import { decided, useAction } from "../data/acting";
import { useData } from "../data/reading";
import { useMay } from "../data/session";
import { ChangeDetail } from "../learning/Change";
import { LearnedSkillDetail } from "../learning/LearnedSkill";
import { to } from "../links";
import { Card, Loaded, ReasonDialog, Time } from "../parts";
import { Decisions } from "./Decisions";
import { Heading, Missing } from "./pieces";

export function ChangeReview({ id, onDecided }: { id: string; onDecided(): void }) {
  const query = useData(ReviewLearningChangeDocument, { id });
  const mayDecide = useMay("OPERATOR");
  const accept = useAction(ReviewAcceptLearningChangeDocument, "Accepted.");
  const reject = useAction(ReviewRejectLearningChangeDocument, "Rejected.");
  const [isRejecting, setRejecting] = useState(false);
  return (
    <Loaded query={query}>
      {({ learningChange: change }) => {
        if (!change) return <Missing what="change" />;
        return (
          <>
            <Heading title={change.title} state={change.state}>
              Learned by <Link to={to.agent(change.agent)}>{change.agent}</Link>, <Time value={change.createdAt} />
            </Heading>
            {mayDecide && change.state === "WAITING" && (
              <Decisions
                offered={[
                  {
                    key: "a",
                    label: change.targets.length ? "Accept" : "Mark as dealt with",
                    look: "primary",
                    run: () => decided(accept.run({ id }), onDecided),
                  },
                  { key: "r", label: "Reject", look: "danger", run: () => setRejecting(true) },
                ]}
              />
            )}
            <Card>
              <ChangeDetail id={id} />
            </Card>
            {isRejecting && (
              <ReasonDialog
                title="Reject this change"
                verb="Reject"
                danger
                onSubmit={(reason) => decided(reject.run({ id, reason }), onDecided)}
                onClose={() => setRejecting(false)}
              >
                <p className="muted">It will not be suggested again.</p>
              </ReasonDialog>
            )}
          </>
        );
      }}
    </Loaded>
  );
}

/** `id` is `name~agent`. */
export function LearnedReview({ id, onDecided }: { id: string; onDecided(): void }) {
  const [name = "", ...agent] = id.split("~");
  return (
    <>
      <Heading title={`${agent.join("~")}'s copy of ${name}`} />
      <Card>
        <LearnedSkillDetail agent={agent.join("~")} name={name} onDecided={onDecided} />
      </Card>
    </>
  );
}
