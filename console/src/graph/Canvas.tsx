import {
  Controls,
  Handle,
  Position,
  ReactFlow,
  useReactFlow,
  type Edge,
  type EdgeProps,
  type Node,
  type NodeProps,
} from "@xyflow/react";
import "@xyflow/react/dist/style.css";
import { Plus } from "lucide-react";
import { useRef, type FocusEvent, type KeyboardEvent, type ReactNode } from "react";

import { number, words } from "../format";
import { toneOf } from "../parts";
import { edgeKey, edgesAmong, storyEdges, type Group } from "./choosing";
import { caption, KINDS, phrase, type GraphNode } from "./kinds";
import { curve, HEIGHT, loop, nearest, place, WIDTH, type Point } from "./layout";
import type { Exploration } from "./useExploration";

type Box = Node<{ content: ReactNode }>;
type Line = Edge<{ path: string; look: string }>;

const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
const ORIGIN = { x: 0, y: 0 };

const nodeTypes = {
  box: ({ data }: NodeProps<Box>) => (
    <>
      <Handle type="target" position={Position.Left} isConnectable={false} />
      {data.content}
      <Handle type="source" position={Position.Right} isConnectable={false} />
    </>
  ),
};
const edgeTypes = {
  line: ({ data }: EdgeProps<Line>) => <path d={data?.path} className={`graph-line ${data?.look}`} />,
};

function box(id: string, position: Point, content: ReactNode, height = HEIGHT): Box {
  // A node that comes without its measures is hidden until it is measured, which would blink at each update.
  return { id, type: "box", position, data: { content }, width: WIDTH, height, measured: { width: WIDTH, height } };
}

export function Canvas({ exploration }: { exploration: Exploration }) {
  const { known, first, more, groups, selected, select, open } = exploration;
  const flow = useReactFlow();
  const frame = useRef<HTMLDivElement>(null);
  const nodes = [...first, ...more];
  const { places, headings, top } = place(first, more, groups);
  const at = (key: string) => places.get(key) ?? ORIGIN;

  const among = edgesAmong(nodes, known.edges);
  const story = storyEdges(nodes, among);
  const lit = among.filter((edge) => [edge.source, edge.target].includes(selected?.key ?? ""));
  const near = new Set(lit.flatMap((edge) => [edge.source, edge.target]));
  const rest = selected ? "faint" : "";

  const lines: Line[] = [...new Set([...story, ...lit])].map((edge) => {
    const { source, relation, target } = edge;
    const isLoop = relation === "results_from";
    const isMemory = [source, target].some((key) => known.nodes.get(key)?.kind === "KNOWLEDGE");
    const path = isLoop ? loop(at(target), at(source), top) : curve(at(source), at(target), places);
    const look = `${isLoop ? "became" : isMemory ? "memory" : ""} ${lit.includes(edge) ? "lit" : rest}`;
    return { id: edgeKey(edge), type: "line", source, target, data: { path, look } };
  });
  for (const { fan } of groups) {
    const data = {
      path: curve(at(fan.owner.key), at(fan.key), places),
      look: fan.owner.key === selected?.key ? "lit" : rest,
    };
    lines.push({ id: fan.key, type: "line", source: fan.owner.key, target: fan.key, data });
  }

  const boxes = [
    ...nodes.map((node) => {
      const isSelected = node.key === selected?.key;
      const look = isSelected || near.has(node.key) ? "" : rest;
      return box(
        node.key,
        at(node.key),
        <NodeButton node={node} look={look} isSelected={isSelected} onClick={() => select(node.key)} />,
      );
    }),
    ...groups.map((group) =>
      box(group.fan.key, at(group.fan.key), <GroupButton group={group} onClick={() => open(group.fan)} />),
    ),
    ...headings.map(({ title, position }) =>
      box(title, position, <div className="eyebrow graph-heading">{title}</div>, 24),
    ),
  ].sort((a, b) => a.position.x - b.position.x || a.position.y - b.position.y);

  const keyOf = (target: Element) => target.closest<HTMLElement>(".react-flow__node")?.dataset.id;

  function move(event: KeyboardEvent) {
    const [key, arrow] = [keyOf(event.target as Element), ARROWS[event.key]];
    if (event.key === "Escape") select(null);
    if (!key || !arrow) return;
    event.preventDefault();
    const next = nearest(places, at(key), ...arrow);
    if (next)
      frame.current
        ?.querySelector<HTMLElement>(`[data-id="${CSS.escape(next)}"] button`)
        ?.focus({ preventScroll: true });
  }

  function keepInView({ target }: FocusEvent) {
    const [key, outer] = [keyOf(target), frame.current?.getBoundingClientRect()];
    if (!key || !outer || !target.matches(":focus-visible")) return;
    const middle = { x: at(key).x + WIDTH / 2, y: at(key).y + HEIGHT / 2 };
    const { x, y } = flow.flowToScreenPosition(middle);
    if (x < outer.left || x > outer.right || y < outer.top || y > outer.bottom)
      void flow.setCenter(middle.x, middle.y, { zoom: flow.getZoom() });
  }

  return (
    <div className="graph-canvas" ref={frame} onKeyDown={move} onFocus={keepInView}>
      <ReactFlow
        aria-label="Provenance graph"
        nodes={boxes}
        edges={lines}
        nodeTypes={nodeTypes}
        edgeTypes={edgeTypes}
        fitView
        fitViewOptions={{ padding: "36px", minZoom: 0.6, maxZoom: 1.1 }}
        minZoom={0.15}
        nodesDraggable={false}
        nodesFocusable={false}
        edgesFocusable={false}
        elementsSelectable={false}
        disableKeyboardA11y
        panActivationKeyCode={null}
        zoomOnDoubleClick={false}
        onPaneClick={() => select(null)}
      >
        <Controls showInteractive={false} orientation="horizontal" />
      </ReactFlow>
    </div>
  );
}

interface NodeButtonProps {
  node: GraphNode;
  look: string;
  isSelected: boolean;
  onClick(): void;
}

function NodeButton({ node, look, isSelected, onClick }: NodeButtonProps) {
  const { icon: Icon, one } = KINDS[node.kind];
  const state = node.state && words(node.state);
  return (
    <button
      className={`graph-node nopan is-${node.kind.toLowerCase()} ${toneOf(node.state ?? "")} ${look}`}
      aria-label={[`${one}: ${caption(node)}`, state].filter(Boolean).join(", ")}
      aria-pressed={isSelected}
      title={node.label}
      onClick={onClick}
    >
      <Icon />
      <span>
        <span className="graph-caption">{caption(node)}</span>
        {state && <small>{state}</small>}
      </span>
    </button>
  );
}

function GroupButton({ group: { fan, hidden }, onClick }: { group: Group; onClick(): void }) {
  const { one, many } = KINDS[fan.kind];
  const relation = phrase(fan.relation, fan.direction);
  return (
    <button className="graph-node graph-group nopan" onClick={onClick}>
      <Plus />
      <span>
        <span className="graph-caption">
          {number(hidden)}
          {fan.cut?.exact === false && "+"} more {hidden === 1 ? one : many}
        </span>
        <small>{relation === "has" ? `of ${caption(fan.owner)}` : `${caption(fan.owner)}: ${relation}`}</small>
      </span>
    </button>
  );
}
