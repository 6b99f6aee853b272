/** The judgements that an item's state allows, each with its reason. */
import {
  KnowledgeItemChallengeDocument,
  KnowledgeItemConfirmDocument,
  KnowledgeItemCorrectDocument,
  KnowledgeItemDeprecateDocument,
  KnowledgeItemDisproveDocument,
  KnowledgeItemInvalidateDocument,
  KnowledgeItemPromoteDocument,
  KnowledgeItemSupersedeDocument,
  KnowledgeListDocument,
  type KnowledgeItemQuery,
  type KnowledgeScope,
  type Operation,
} from "@living-skills/frontend-contract";
import { useState, type ReactNode } from "react";
import { useNavigate } from "react-router";

import { useAction } from "../data/acting";
import { useData } from "../data/reading";
import { words } from "../format";
import { to } from "../links";
import { Card, Loaded, Notice, ReasonDialog, State } from "../parts";
import { SCOPES } from "./Facets";
import { Context, isLive, pairsOf } from "./ItemLine";
import { readContext, StatementFields } from "./Statement";

export type ItemRecord = NonNullable<KnowledgeItemQuery["knowledge"]>;

const ACTIONS = {
  Confirm: { says: "It holds", then: "It is offered to runs as confirmed, and no longer counts as stale." },
  Challenge: { says: "It is in doubt", then: "It is not offered to runs until someone confirms it." },
  Correct: { says: "It needs other words", then: "A new, confirmed item takes its place. That one inherits no runs." },
  Invalidate: { says: "It is no longer true", then: "It stays on record, and is no longer offered to runs." },
  Disprove: { says: "It never was true", then: "It stays on record, and is no longer offered to runs." },
  Deprecate: { says: "It no longer matters", then: "It stays on record, and is no longer offered to runs." },
  Supersede: { says: "Another item replaces it", then: "This cannot be taken back." },
  Promote: {
    says: "A wider scope should know",
    then: "They get its words, context, state and counts, but not its past. This cannot be taken back.",
  },
};
type Verb = keyof typeof ACTIONS;

interface Asking {
  item: ItemRecord;
  verb: Verb;
  onClose(): void;
}

export function Lifecycle({ item }: { item: ItemRecord }) {
  const [verb, setVerb] = useState<Verb>();
  const verbs = (Object.keys(ACTIONS) as Verb[]).filter(
    (one) => item.actions.includes(one.toLowerCase()) && (one !== "Promote" || item.scope !== "WORKSPACE"),
  );
  if (!verbs.length) return null;
  return (
    <Card title="Judge it">
      <div className="knowledge-actions">
        {verbs.map((one) => (
          <div key={one}>
            <button
              className={one === "Confirm" && item.state !== "CONFIRMED" && isLive(item) ? "primary" : ""}
              onClick={() => setVerb(one)}
            >
              {one}
            </button>
            <span className="muted">
              {one === "Confirm" && item.state === "CONFIRMED" ? "It still holds" : ACTIONS[one].says}
            </span>
          </div>
        ))}
      </div>
      {verb && <Form item={item} verb={verb} onClose={() => setVerb(undefined)} />}
    </Card>
  );
}

function Form(asking: Asking) {
  switch (asking.verb) {
    case "Confirm":
      return <Ask {...asking} operation={KnowledgeItemConfirmDocument} more={{}} />;
    case "Challenge":
      return <Ask {...asking} operation={KnowledgeItemChallengeDocument} more={{}} />;
    case "Disprove":
      return <Ask {...asking} operation={KnowledgeItemDisproveDocument} more={{}} />;
    case "Deprecate":
      return <Ask {...asking} operation={KnowledgeItemDeprecateDocument} more={{}} />;
    case "Invalidate":
      return <Invalidate {...asking} />;
    case "Correct":
      return <Correct {...asking} />;
    case "Supersede":
      return <Supersede {...asking} />;
    case "Promote":
      return <Promote {...asking} />;
  }
}

interface AskProps<Result, Variables> extends Asking {
  operation: Operation<Result, Variables>;
  more: NoInfer<Omit<Variables, "id" | "reason">>;
  onDone?(result: Result): void;
  children?: ReactNode;
}

function Ask<Result, Variables>({
  item,
  verb,
  onClose,
  operation,
  more,
  onDone,
  children,
}: AskProps<Result, Variables>) {
  const action = useAction(operation, "Judgement recorded");
  async function submit(reason: string) {
    const answer = await action.run({ ...more, id: item.id, reason } as Variables);
    if (answer) onDone?.(answer);
    return answer;
  }
  return (
    <ReasonDialog title={`${verb} this knowledge`} verb={verb} onSubmit={submit} onClose={onClose}>
      <p className="muted">
        {ACTIONS[verb].says}. {ACTIONS[verb].then}
      </p>
      {children}
      {action.error && <Notice tone="bad">{action.error.message}</Notice>}
    </ReasonDialog>
  );
}

function Invalidate(asking: Asking) {
  const [since, setSince] = useState("");
  return (
    <Ask
      {...asking}
      operation={KnowledgeItemInvalidateDocument}
      more={{ since: since ? new Date(since).toISOString() : undefined }}
    >
      <label>
        Untrue since <small>Now, if you leave it empty.</small>
        <input
          type="datetime-local"
          max="9999-12-31T23:59"
          value={since}
          onChange={(event) => setSince(event.target.value)}
        />
      </label>
    </Ask>
  );
}

function Correct(asking: Asking) {
  const navigate = useNavigate();
  const { content, kind, context } = asking.item;
  const before = pairsOf(context).join("\n");
  const [statement, setStatement] = useState({ content, kind, context: before });
  // A context that was not edited is left out, so that it stays exactly as it was.
  const more = { ...statement, context: statement.context === before ? undefined : readContext(statement.context) };
  return (
    <Ask
      {...asking}
      operation={KnowledgeItemCorrectDocument}
      more={more}
      onDone={({ correctKnowledge }) => navigate(to.knowledge(correctKnowledge.id))}
    >
      <StatementFields value={statement} onChange={setStatement} />
    </Ask>
  );
}

function Supersede(asking: Asking) {
  const { item } = asking;
  const [text, setText] = useState("");
  const [successorId, setSuccessorId] = useState("");
  const filter = text.trim() ? { contains: text.trim() } : { skillId: item.skillId };
  const query = useData(KnowledgeListDocument, { filter }, { keepPrevious: true });
  const choices = query.data?.knowledgeItems.nodes.filter(
    (other) => other.id !== item.id && isLive(other) && SCOPES.indexOf(other.scope) >= SCOPES.indexOf(item.scope),
  );
  return (
    <Ask {...asking} operation={KnowledgeItemSupersedeDocument} more={{ successorId }}>
      <label>
        The item that takes its place
        <input
          type="search"
          placeholder="Find by its words"
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
      </label>
      <Loaded query={query}>
        {() => (
          <div className="knowledge-choices">
            {choices?.map((other) => (
              <label key={other.id}>
                <input
                  type="radio"
                  name="successor"
                  required
                  checked={other.id === successorId}
                  onChange={() => setSuccessorId(other.id)}
                />
                <span>
                  <span className="clamp">{other.content}</span>
                  <State value={other.state} /> <Context value={other.context} />
                </span>
              </label>
            ))}
            {!choices?.length && (
              <small>
                No live item in a scope at least as wide was found. Try other words, or correct this item instead.
              </small>
            )}
          </div>
        )}
      </Loaded>
    </Ask>
  );
}

function Promote(asking: Asking) {
  const { scope: present, project } = asking.item;
  const wider: KnowledgeScope[] = present === "AGENT" && project ? ["PROJECT", "WORKSPACE"] : ["WORKSPACE"];
  const [scope, setScope] = useState(wider[0]);
  return (
    <Ask {...asking} operation={KnowledgeItemPromoteDocument} more={{ scope }}>
      <label>
        Share with
        <select value={scope} onChange={(event) => setScope(event.target.value as KnowledgeScope)}>
          {wider.map((one) => (
            <option key={one} value={one}>
              the {words(one)}
              {one === "PROJECT" && ` ${project}`}
            </option>
          ))}
        </select>
      </label>
    </Ask>
  );
}
