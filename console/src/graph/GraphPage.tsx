import { ProvenanceWalkDocument } from "@living-skills/frontend-contract";
import { ReactFlowProvider } from "@xyflow/react";
import { X } from "lucide-react";
import { Link } from "react-router";

import { useAsOf, usePathPart } from "../data/address";
import { useData } from "../data/reading";
import { number } from "../format";
import { to } from "../links";
import { Empty, Loaded, Notice, PageHeader, State, Time } from "../parts";
import { Canvas } from "./Canvas";
import { sizeOf, type Fan, type Walk } from "./choosing";
import "./graph.css";
import { ALL_KINDS, caption, isDetail, KINDS, pageOf, phrase, type GraphNode } from "./kinds";
import { useExploration, type Exploration } from "./useExploration";

export default function GraphPage() {
  const [named, id, asOf] = [usePathPart("kind"), usePathPart("id"), useAsOf()];
  const kind = ALL_KINDS.find((one) => one === named.toUpperCase());
  const variables = { kind: kind ?? "SKILL", id, depth: 3, asOf };
  const query = useData(ProvenanceWalkDocument, variables, { enabled: !!kind });
  if (!kind || (!query.data && query.error?.code === "NOT_FOUND"))
    return (
      <Empty title={asOf ? "This did not exist yet" : "There is nothing here to draw"}>
        <Link to="/">Choose a skill in the library</Link>
      </Empty>
    );
  return <Loaded query={query}>{({ provenance }) => <Explorer key={provenance.start.key} walk={provenance} />}</Loaded>;
}

function useLinkInTime() {
  const asOf = useAsOf();
  return (path: string) => (asOf ? `${path}${path.includes("?") ? "&" : "?"}at=${asOf}` : path);
}

function Explorer({ walk }: { walk: Walk }) {
  const exploration = useExploration(walk);
  const { selected, details, error } = exploration;
  const inTime = useLinkInTime();
  const page = pageOf(walk.start);
  return (
    <>
      <PageHeader
        title="Provenance"
        above={page ? <Link to={inTime(page)}>{walk.start.label}</Link> : walk.start.label}
        actions={
          <>
            {exploration.isExplored && <button onClick={exploration.reset}>Fold all</button>}
            {ALL_KINDS.filter(isDetail).map((kind) => {
              const { icon: Icon, many } = KINDS[kind];
              return (
                <button
                  key={kind}
                  className="capital"
                  aria-pressed={details.includes(kind)}
                  onClick={() => exploration.toggle(kind)}
                >
                  <Icon /> {many}
                </button>
              );
            })}
          </>
        }
      />
      {error && <Notice tone="bad">{error.message}</Notice>}
      <div className="graph">
        <ReactFlowProvider>
          <Canvas exploration={exploration} />
        </ReactFlowProvider>
        {selected && <Panel node={selected} exploration={exploration} isStart={selected.key === walk.start.key} />}
      </div>
      <Legend />
    </>
  );
}

function members(fan: Fan): string {
  const [only] = fan.members;
  const { one, many } = KINDS[fan.kind];
  if (only && sizeOf(fan) === 1)
    return isDetail(fan.kind) || fan.kind === "VERSION" || fan.kind === "SKILL"
      ? caption(only)
      : `1 ${fan.kind === "KNOWLEDGE" ? "item" : one}`;
  return `${number(sizeOf(fan))}${fan.cut?.exact === false ? "+" : ""} ${many}`;
}

function Panel({ node, exploration, isStart }: { node: GraphNode; exploration: Exploration; isStart: boolean }) {
  const inTime = useLinkInTime();
  const page = pageOf(node);
  return (
    <aside
      className={`graph-panel card ${node.kind === "KNOWLEDGE" ? "memory" : ""}`}
      aria-label="Selected node"
      aria-live="polite"
    >
      <div className="row">
        <span className="eyebrow">{KINDS[node.kind].one}</span>
        {node.state && <State value={node.state} />}
        <small className="grow">
          <Time value={node.at} />
        </small>
        <button className="quiet" aria-label="Close" onClick={() => exploration.select(null)}>
          <X />
        </button>
      </div>
      <strong>{node.kind === "EXECUTION" ? caption(node) : node.label}</strong>
      <small>
        {exploration.known
          .fansOf(node.key)
          .map((fan) => `${phrase(fan.relation, fan.direction)} ${members(fan)}`)
          .join(" · ")}
      </small>
      <div className="row">
        {page && (
          <Link className="button primary" to={inTime(page)}>
            Open its page
          </Link>
        )}
        {!isStart && (
          <Link className="button" to={inTime(to.graph(node.kind, node.id))}>
            Start from here
          </Link>
        )}
      </div>
    </aside>
  );
}

function Legend() {
  return (
    <div className="graph-legend row spread">
      <ul className="row" aria-label="Legend">
        <li>
          <i /> has, or led to
        </li>
        <li>
          <i className="memory" /> learned from, or drawn on
        </li>
        <li>
          <i className="became" /> published as a version
        </li>
      </ul>
      <span>
        Click or <kbd>Enter</kbd> expands · <kbd>←</kbd> <kbd>↑</kbd> <kbd>↓</kbd> <kbd>→</kbd> move · <kbd>Esc</kbd>{" "}
        clears
      </span>
    </div>
  );
}
