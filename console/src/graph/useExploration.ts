import {
  ProvenanceNeighboursDocument,
  ProvenanceWalkDocument,
  type NodeKind,
  type ProvenanceNeighboursQueryVariables,
} from "@living-skills/frontend-contract";
import { useQueries } from "@tanstack/react-query";
import { useMemo, useState } from "react";

import { useAsOf, useParam } from "../data/address";
import { useSession } from "../data/session";
import { firstSight, join, reveal, STEP, type Fan, type Walk } from "./choosing";
import { ALL_KINDS } from "./kinds";
import { untangle } from "./layout";

const PAGE = 100;

/** What was asked for is kept apart from what was read, so that a fresh read loses none of it. */
export function useExploration(walk: Walk) {
  const { client } = useSession();
  const asOf = useAsOf();
  const [selected, setSelected] = useParam("node");
  const [show, setShow] = useParam("show");
  const [clicked, setClicked] = useState(selected ? [selected] : []);
  const [opened, setOpened] = useState<Record<string, number>>({});
  const [asked, setAsked] = useState<{ fan: string; page: ProvenanceNeighboursQueryVariables }[]>([]);

  const walks = useQueries({
    queries: clicked.map((key) => {
      const [kind = "", ...id] = key.split(":");
      const variables = { kind: kind.toUpperCase() as NodeKind, id: id.join(":"), depth: 1, asOf };
      return { queryKey: ["expansion", variables], queryFn: () => client.request(ProvenanceWalkDocument, variables) };
    }),
  });
  const pages = useQueries({
    queries: asked.map(({ page }) => ({
      queryKey: ["fan", page, asOf],
      queryFn: () => client.request(ProvenanceNeighboursDocument, { ...page, asOf }),
    })),
  });

  const known = join([
    walk,
    ...walks.flatMap(({ data }) => data?.provenance ?? []),
    ...pages.flatMap(({ data }) => data?.provenance.neighbours ?? []),
  ]);
  const { first, ordered } = useMemo(() => {
    const first = firstSight(walk);
    return { first, ordered: untangle(first, walk.edges) };
  }, [walk]);
  const details = ALL_KINDS.filter((kind) => show?.split(",").includes(kind.toLowerCase()));

  function open(fan: Fan) {
    const wanted = (opened[fan.key] ?? 0) + STEP;
    setOpened({ ...opened, [fan.key]: wanted });
    // Reads stay half a page ahead, since some members are drawn already.
    const read = pages.filter((_, index) => asked[index]?.fan === fan.key);
    const last = read.at(-1)?.data?.provenance.neighbours.pageInfo;
    if (!fan.cut || read.length * PAGE >= wanted + PAGE / 2 || (read.length && !last?.hasNextPage)) return;
    const { owner, relation, direction } = fan;
    const page = { kind: owner.kind, id: owner.id, relation, direction, first: PAGE, after: last?.endCursor };
    setAsked([...asked, { fan: fan.key, page }]);
  }

  return {
    known,
    first: ordered,
    ...reveal(known, first, { selected, expanded: clicked, opened, details }),
    selected: known.nodes.get(selected ?? ""),
    details,
    error: [...walks, ...pages].find((read) => read.error && !read.data)?.error,
    isExplored: clicked.length > 0 || Object.keys(opened).length > 0,
    open,
    select(key: string | null) {
      setSelected(key);
      if (key && !clicked.includes(key)) setClicked([...clicked, key]);
    },
    toggle(kind: NodeKind) {
      const next = details.includes(kind) ? details.filter((one) => one !== kind) : [...details, kind];
      setShow(next.join(",").toLowerCase());
    },
    reset() {
      setSelected(null);
      setClicked([]);
      setOpened({});
      setAsked([]);
    },
  };
}

export type Exploration = ReturnType<typeof useExploration>;
