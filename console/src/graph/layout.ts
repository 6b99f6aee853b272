/** A column for each step of the story. What is revealed goes below, so that nothing moves under the pointer. */
import dagre from "@dagrejs/dagre";

import { edgesAmong, storyEdges, type GraphEdge, type Group } from "./choosing";
import { COLUMNS, KINDS, type GraphNode } from "./kinds";

export interface Point {
  x: number;
  y: number;
}

export const WIDTH = 184;
export const HEIGHT = 50;
const ACROSS = WIDTH + 52;
const DOWN = HEIGHT + 8;

/** Top to bottom, in the order in which dagre finds the fewest crossings. An evaluation follows its proposal. */
export function untangle(nodes: GraphNode[], edges: GraphEdge[]): GraphNode[] {
  const graph = new dagre.graphlib.Graph().setGraph({ rankdir: "LR" });
  const columns = new Map(nodes.map((node) => [node.key, KINDS[node.kind].column]));
  const beside = new Map<string, string>();
  for (const node of nodes) graph.setNode(node.key, { width: WIDTH, height: HEIGHT });
  for (const { source, relation, target } of storyEdges(nodes, edgesAmong(nodes, edges))) {
    const span = (columns.get(target) ?? 0) - (columns.get(source) ?? 0);
    if (!span) beside.set(source, target);
    else if (relation === "results_from") continue;
    else if (span > 0) graph.setEdge(source, target, { minlen: span });
    else graph.setEdge(target, source, { minlen: -span });
  }
  dagre.layout(graph);
  const height = ({ key }: GraphNode): number => graph.node(beside.get(key) ?? key).y + Number(beside.has(key));
  return nodes.toSorted((a, b) => height(a) - height(b));
}

export function place(first: GraphNode[], more: GraphNode[], groups: Group[]) {
  const places = new Map<string, Point>();
  const nodes = [...first, ...more];
  const fans = nodes.flatMap((node) => groups.map((group) => group.fan).filter((fan) => fan.owner.key === node.key));
  const all = [...nodes, ...fans];
  const middles = COLUMNS.map((_, column) => first.filter((node) => KINDS[node.kind].column === column).length / 2);
  middles.forEach((middle, column) =>
    all
      .filter((one) => KINDS[one.kind].column === column)
      .forEach((one, row) => places.set(one.key, { x: column * ACROSS, y: (row - middle) * DOWN })),
  );
  const top = -Math.max(...middles) * DOWN;
  const headings = COLUMNS.map((title, column) => ({ title, position: { x: column * ACROSS, y: top - 52 } }));
  return { places, headings, top };
}

/** An SVG path between two nodes, whichever is further left. */
export function curve(one: Point, other: Point, places: Map<string, Point>): string {
  const [left, right] = one.x <= other.x ? [one, other] : [other, one];
  const [x1, y1, y2] = [left.x + WIDTH, left.y + HEIGHT / 2, right.y + HEIGHT / 2];
  if (left.x === right.x) return `M${x1},${y1} C${x1 + 20},${y1} ${x1 + 20},${y2} ${x1},${y2}`;
  const between = [...places.values()].filter(({ x }) => x > left.x && x < right.x);
  if (between.length && right.x - left.x > 2 * ACROSS) {
    // A long line goes below the columns in its way. Behind them, it would seem to join their nodes.
    const under = Math.max(y1, y2, ...between.map(({ y }) => y)) + HEIGHT + 8 + left.x / 40;
    return `M${x1},${y1} q8,0 8,8 V${under - 8} q0,8 8,8 H${right.x - 16} q8,0 8,-8 V${y2 + 8} q0,-8 8,-8`;
  }
  const middle = (x1 + right.x) / 2;
  return `M${x1},${y1} C${middle},${y1} ${middle},${y2} ${right.x},${y2}`;
}

/** From a proposal, over the top of the columns, back to the version that it became. */
export function loop(proposal: Point, version: Point, top: number): string {
  const [x1, y1, x2, y2] = [proposal.x + WIDTH, proposal.y + HEIGHT / 2, version.x, version.y + HEIGHT / 4];
  const over = top - 16;
  return `M${x1},${y1} h16 q10,0 10,-10 V${over + 10} q0,-10 -10,-10 H${x2 - 12} q-10,0 -10,10 V${y2 - 10} q0,10 10,10 H${x2} m-6,-4 l6,4 l-6,4`;
}

/** The nearest place in a direction, for the arrow keys. Up and down stay in the column. */
export function nearest(places: Map<string, Point>, from: Point, dx: number, dy: number): string | undefined {
  const distance = ({ x, y }: Point) => Math.abs(x - from.x) * 100 + Math.abs(y - from.y);
  return [...places]
    .filter(([, { x, y }]) => (dx ? (x - from.x) * dx > 0 : x === from.x && (y - from.y) * dy > 0))
    .sort(([, a], [, b]) => distance(a) - distance(b))[0]?.[0];
}
