/** Which of the nodes and edges that were read are drawn, and which are folded into groups. */
import type { EdgeDirection, NodeKind, ProvenanceWalkQuery } from "@living-skills/frontend-contract";

import { isDetail, KINDS, type GraphNode } from "./kinds";

export type Walk = ProvenanceWalkQuery["provenance"];
export type GraphEdge = Walk["edges"][number];
type Part = Pick<Walk, "nodes" | "edges"> & Partial<Walk>;

/** One node's neighbours of one kind by one relation. */
export interface Fan {
  key: string;
  owner: GraphNode;
  relation: string;
  direction: EdgeDirection;
  kind: NodeKind;
  members: GraphNode[];
  /** Set if the server has more members than it gave. */
  cut?: { count: number; exact: boolean };
}

export interface Known {
  nodes: Map<string, GraphNode>;
  edges: GraphEdge[];
  fansOf(key: string): Fan[];
}

export interface Wishes {
  selected?: string;
  expanded: string[];
  /** How many more members each fan shows. */
  opened: Record<string, number>;
  details: NodeKind[];
}

export interface Group {
  fan: Fan;
  hidden: number;
}

/** How many members of a fan one click brings. */
export const STEP = 8;

// A node that is left out is counted once, under what it belongs to.
const BELONGING = ["version_of", "ran", "about", "changes", "evaluates"];
const WEIGHTS: Record<string, number> = { learned_from: 9, results_from: 9, draws_on: 3, cites: 2 };

export const edgeKey = (edge: GraphEdge) => JSON.stringify([edge.source, edge.relation, edge.target]);
export const sizeOf = (fan: Fan) => Math.max(fan.members.length, fan.cut?.count ?? 0);

export function join(parts: Part[]): Known {
  const nodes = new Map(parts.flatMap((part) => part.nodes).map((node) => [node.key, node]));
  const edges = [...new Map(parts.flatMap((part) => part.edges).map((edge) => [edgeKey(edge), edge])).values()];
  const fans = new Map<string, Fan[]>();
  function fan(owner: GraphNode, relation: string, direction: EdgeDirection, kind: NodeKind): Fan {
    const key = `${relation} ${direction} ${kind} ${owner.key}`;
    const own = fans.get(owner.key) ?? [];
    const found = own.find((one) => one.key === key);
    if (found) return found;
    const made = { key, owner, relation, direction, kind, members: [] };
    fans.set(owner.key, [...own, made]);
    return made;
  }
  for (const edge of edges) {
    const [source, target] = [nodes.get(edge.source), nodes.get(edge.target)];
    if (!source || !target) continue;
    fan(source, edge.relation, "OUT", target.kind).members.push(target);
    fan(target, edge.relation, "IN", source.kind).members.push(source);
  }
  for (const cut of parts.flatMap((part) => part.cuts ?? [])) {
    const owner = nodes.get(cut.node);
    if (owner) fan(owner, cut.relation, cut.direction, cut.kind).cut = cut;
  }
  return { nodes, edges, fansOf: (key) => fans.get(key) ?? [] };
}

/** The story around a walk's start: ring by ring, those that taught or led to something first, then the newest. */
export function firstSight(walk: Walk): GraphNode[] {
  const known = join([walk]);
  const shown = new Map([[walk.start.key, walk.start]]);
  // Around anything but a skill, a third ring is noise.
  const rings = walk.start.kind === "SKILL" ? 3 : 2;
  for (let ring = 1; ring <= rings; ring++) {
    const weights = new Map<GraphNode, number>();
    for (const fan of [...shown.keys()].flatMap(known.fansOf)) {
      // Runs wait a ring for the proposals that cite them.
      if (fan.kind === "EXECUTION" && ring === 2) continue;
      for (const node of fan.members) weights.set(node, (weights.get(node) ?? 0) + (WEIGHTS[fan.relation] ?? 0));
    }
    const ranked = [...weights].sort(([a, x], [b, y]) => y - x || (b.at ?? "").localeCompare(a.at ?? ""));
    for (const [node] of ranked) {
      const taken = [...shown.values()].filter((other) => other.kind === node.kind).length;
      if (taken < KINDS[node.kind].room) shown.set(node.key, node);
    }
  }
  return [...shown.values()];
}

/** What is drawn beyond the first sight, in the order in which it was asked for. */
export function reveal(known: Known, first: GraphNode[], wishes: Wishes): { more: GraphNode[]; groups: Group[] } {
  const shown = new Map(first.map((node) => [node.key, node]));
  const hiddenIn = (fan: Fan) => fan.members.filter((node) => !shown.has(node.key));
  const show = (nodes: GraphNode[]) => nodes.forEach((node) => shown.set(node.key, node));
  const isWanted = (fan: Fan) =>
    !isDetail(fan.kind) || wishes.details.includes(fan.kind) || fan.owner.key === wishes.selected;
  const fans = () => [...shown.keys()].flatMap(known.fansOf).filter(isWanted);

  for (const key of wishes.expanded) {
    const node = known.nodes.get(key);
    if (node) show([node]);
    for (const fan of known.fansOf(key)) if (!isDetail(fan.kind)) show(hiddenIn(fan).slice(0, STEP));
  }
  for (const fan of fans()) show(hiddenIn(fan).slice(0, wishes.opened[fan.key] ?? 0));
  for (const fan of fans()) if (isDetail(fan.kind)) show(fan.members.slice(0, STEP));

  const isCounted = (fan: Fan) =>
    (fan.direction === "IN" && BELONGING.includes(fan.relation) && !isDetail(fan.owner.kind)) ||
    fan.owner.key === wishes.selected ||
    fan.owner.key === first[0]?.key;
  const groups = fans()
    .filter(isCounted)
    .map((fan) => ({ fan, hidden: sizeOf(fan) - fan.members.length + hiddenIn(fan).length }))
    .filter((group) => group.hidden > 0);
  return { more: [...shown.values()].slice(first.length), groups };
}

/** Of the edges between these nodes, the few that tell the story. */
export function storyEdges(nodes: GraphNode[], edges: GraphEdge[]): Set<GraphEdge> {
  const story = new Set(edges.filter((edge) => edge.relation === "results_from"));
  const touches = (node: GraphNode) => (edge: GraphEdge) => edge.source === node.key || edge.target === node.key;
  for (const node of nodes) {
    const own = edges.filter((edge) => touches(node)(edge) && (edge.relation !== "cites" || edge.source === node.key));
    const best = KINDS[node.kind].ties.find((relation) => own.some((edge) => edge.relation === relation));
    for (const edge of own) if (edge.relation === best) story.add(edge);
  }
  for (const node of nodes) {
    const any = ![...story].some(touches(node)) && edges.find(touches(node));
    if (any) story.add(any);
  }
  return story;
}

export function edgesAmong(nodes: GraphNode[], edges: GraphEdge[]): GraphEdge[] {
  const keys = new Set(nodes.map((node) => node.key));
  return edges.filter((edge) => keys.has(edge.source) && keys.has(edge.target));
}
