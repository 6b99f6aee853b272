import { EvaluationCancelDocument, EvaluationVerdictDocument } from "@living-skills/frontend-contract";
import { Waypoints } from "lucide-react";
import { Link } from "react-router";

import { useAction } from "../data/acting";
import { usePathPart } from "../data/address";
import { useData } from "../data/reading";
import { useMay, useSession } from "../data/session";
import { duration } from "../format";
import { to } from "../links";
import { Card, Empty, Facts, Loaded, PageHeader, Time } from "../parts";
import { EvaluationResults } from "./EvaluationResults";
import { Subject } from "./Subject";
import { Verdict } from "./verdicts";

export default function EvaluationPage() {
  const id = usePathPart("evaluationId");
  const query = useData(EvaluationVerdictDocument, { id });
  const cancel = useAction(EvaluationCancelDocument, "The evaluation is cancelled.");
  const { viewer } = useSession();
  const [isPerson, isAgent] = [useMay("OPERATOR"), useMay("AGENT")];
  return (
    <Loaded query={query}>
      {({ evaluation }) => {
        if (!evaluation) return <Empty title="There is no such evaluation">Check the address.</Empty>;
        const { skillId, state, requestedBy, startedAt, finishedAt } = evaluation;
        const mayCancel = state === "RUNNING" && (isPerson || (isAgent && requestedBy.name === viewer.name));
        return (
          <>
            <PageHeader
              title={`Evaluation of ${skillId}`}
              above={
                <>
                  <Link to={to.skill(skillId)}>{skillId}</Link> /{" "}
                  <Link to={to.skill(skillId, "evaluations")}>Evaluations</Link>
                </>
              }
              beside={<Verdict state={state} />}
              actions={
                <>
                  {mayCancel && (
                    <button className="danger" disabled={cancel.isRunning} onClick={() => cancel.run({ id })}>
                      Cancel the evaluation
                    </button>
                  )}
                  <Link className="button" to={to.graph("EVALUATION", id)}>
                    <Waypoints /> Graph
                  </Link>
                </>
              }
            >
              {evaluation.proposal?.problem}
            </PageHeader>
            <Card>
              <EvaluationResults id={id} />
            </Card>
            <Card title="How it was run">
              <Facts
                items={{
                  Evaluated: <Subject evaluation={evaluation} />,
                  Started: (
                    <>
                      <Time value={startedAt} /> by {requestedBy.name}
                    </>
                  ),
                  Took: finishedAt && duration(Date.parse(finishedAt) - Date.parse(startedAt)),
                  Runner: evaluation.runner ?? "None",
                  Judge: evaluation.judge ?? "None, so expectations in prose are not checked",
                }}
              />
            </Card>
          </>
        );
      }}
    </Loaded>
  );
}
