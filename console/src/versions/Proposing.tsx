import {
  EditorValidationDocument,
  EditorWithdrawDocument,
  EvaluationStartDocument,
  ProposeDocument,
  type Bump,
  type EditorProposalQuery,
  type EditorValidationQuery,
} from "@living-skills/frontend-contract";
import { useMutation } from "@tanstack/react-query";
import type { FormEvent } from "react";

import { useAction } from "../data/acting";
import { useSession } from "../data/session";
import { words } from "../format";
import { Badge, Card, Notice } from "../parts";
import { assemble, type Change, type Edit, type Work } from "./work";

const TONES = { ERROR: "bad", WARNING: "warn", ADVICE: "plain" } as const;

interface Props {
  id: string;
  version: string;
  work: Work;
  change: Change;
  /** The draft that the edit answers, or the proposal that it revises. */
  earlier: EditorProposalQuery["proposal"] | undefined;
  isReady: boolean;
}

export function Proposing({ id, version, work, change, earlier, isReady }: Props) {
  const { client, viewer } = useSession();
  const propose = useAction(ProposeDocument);
  const withdraw = useAction(EditorWithdrawDocument);
  const evaluate = useAction(EvaluationStartDocument);
  const validation = useMutation({
    mutationFn: async (typed: Edit[]) => {
      const { edits, files } = await assemble(client, id, version, typed);
      return { typed, version, edits, ...(await client.request(EditorValidationDocument, { files })).validatePackage };
    },
  });
  const checked = validation.data;
  const isChecked = checked?.typed === work.edits && checked.version === version;
  const isSending = propose.isRunning || withdraw.isRunning || evaluate.isRunning;
  const problem = work.problem ?? earlier?.problem ?? "";
  const expectedEffect = work.expectedEffect ?? earlier?.expectedEffect ?? "";

  async function submit(event: FormEvent) {
    event.preventDefault();
    if (!checked) return;
    const grounds =
      earlier?.state === "DRAFT"
        ? { draftId: earlier.id }
        : {
            executionIds: earlier?.executions.nodes.map((run) => run.id),
            knowledgeIds: earlier?.knowledge.nodes.map((item) => item.id),
            requiredEvaluations: earlier?.requiredEvaluations,
          };
    const input = { skillId: id, baseVersion: version, edits: checked.edits, bump: work.bump, problem, expectedEffect };
    const made = (await propose.run({ input: { ...input, ...grounds } }))?.propose;
    if (!made) return;
    change({ proposalId: made.id, isProposed: true, problem, expectedEffect });
    const isOwn = earlier && earlier.id === work.proposalId && earlier.proposedBy?.name === viewer.name;
    const isReplaced = isOwn && earlier.id !== made.id && !["APPLIED", "REJECTED"].includes(earlier.state);
    await Promise.all([
      evaluate.run({ input: { proposalId: made.id } }),
      isReplaced && withdraw.run({ id: earlier.id, reason: `Revised as ${made.id}.` }),
    ]);
  }

  return (
    <Card title="Propose the change">
      <form className="stack" onSubmit={submit}>
        <div className="columns">
          <label>
            What is the problem?
            <textarea required rows={2} value={problem} onChange={(event) => change({ problem: event.target.value })} />
          </label>
          <label>
            What should be better?
            <textarea
              required
              rows={2}
              value={expectedEffect}
              onChange={(event) => change({ expectedEffect: event.target.value })}
            />
          </label>
        </div>
        {validation.error && <Notice tone="bad">{validation.error.message}</Notice>}
        {checked && <Findings {...checked} isCurrent={isChecked} />}
        {propose.error && isChecked && <Notice tone="bad">{propose.error.message}</Notice>}
        <div className="row spread">
          <label className="row inline-field">
            Next version
            <select value={work.bump ?? "MINOR"} onChange={(event) => change({ bump: event.target.value as Bump })}>
              <option value="PATCH">patch</option>
              <option value="MINOR">minor</option>
              <option value="MAJOR">major</option>
            </select>
          </label>
          <div className="row">
            <button
              type="button"
              className={isChecked ? "" : "primary"}
              disabled={!isReady || validation.isPending}
              onClick={() => {
                validation.mutate(work.edits);
              }}
            >
              Validate
            </button>
            <button className={isChecked ? "primary" : ""} disabled={!isReady || !isChecked || isSending}>
              Propose and evaluate
            </button>
          </div>
        </div>
      </form>
    </Card>
  );
}

function Findings({ valid, findings, isCurrent }: EditorValidationQuery["validatePackage"] & { isCurrent: boolean }) {
  return (
    <div className="stack tight" role="status">
      {!isCurrent ? (
        <Notice tone="plain">The files changed since they were validated.</Notice>
      ) : valid ? (
        <Notice tone="good">The skill is valid.</Notice>
      ) : (
        <Notice tone="bad">The skill has errors. Those that your edit brings in must be mended.</Notice>
      )}
      <div className="stack tight findings">
        {findings.map((finding, index) => (
          <p key={index}>
            <Badge tone={TONES[finding.severity]}>{words(finding.severity)}</Badge>{" "}
            <code>
              {finding.file}
              {finding.line && `:${finding.line}`}
            </code>{" "}
            {finding.message} <span className="muted">{finding.remedy}</span>
          </p>
        ))}
      </div>
    </div>
  );
}
