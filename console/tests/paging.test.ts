import { act, waitFor } from "@testing-library/react";
import { describe, expect, test, vi } from "vitest";

import { usePages } from "../src/data/reading";
import { useFeed } from "../src/timeline/feed";
import { readOlder } from "../src/timeline/older";
import { onPage } from "./support";

const upTo = (last: number, first = 1) => Array.from({ length: last - first + 1 }, (_, index) => first + index);
const timeOf = (position: number) => new Date(position * 1000).toISOString();
const positions = (events: { position: number }[] = []) => events.map((event) => event.position);

/** A server whose log has matching events at these positions, one a second. */
function log(matching: number[], end: number, type = "skill.published") {
  return {
    request: vi.fn(async (_, { before = 0, first = 0, asOf = timeOf(end) }) => {
      const earlier = matching.filter((position) => position < before && timeOf(position) <= asOf).toReversed();
      const nodes = earlier.slice(0, first).map((position) => ({ position, type, recordedAt: timeOf(position) }));
      const scannedTo = earlier.length > first ? nodes.at(-1)?.position : 1;
      return { status: { position: end }, events: { nodes, scannedTo } };
    }),
    timeline: vi.fn(() => () => {}),
  };
}

test("a list grows by a page at a time, until there is no more", async () => {
  const request = async (_: string, { after }: { after: string | null }) =>
    after === "b"
      ? { nodes: ["c"], pageInfo: { hasNextPage: false, endCursor: "c" } }
      : { nodes: ["a", "b"], totalCount: 3, pageInfo: { hasNextPage: true, endCursor: "b" } };
  const { result } = onPage(() => usePages("{ list }", {}, (list) => list), { client: { request } });
  await waitFor(() => expect(result.current).toMatchObject({ data: ["a", "b"], totalCount: 3, hasMore: true }));

  act(() => result.current.loadMore());

  await waitFor(() => expect(result.current).toMatchObject({ data: ["a", "b", "c"], totalCount: 3, hasMore: false }));
});

describe("reading the timeline backwards", () => {
  test.each([
    ["everything matches", upTo(1500), 1500],
    ["few events match", [3, 70_000, 999_999], 1_000_000],
    ["a burst lies far back", upTo(6000, 5000), 1_000_000],
    ["nothing matches", [], 1_000_000],
  ])("gives each event once, newest first, when %s", async (_, matching, end) => {
    const client = log(matching, end);
    const read = [];

    for (let floor = end; floor > 0;) {
      const older = await readOlder(client, {}, floor);
      read.push(...positions(older.events));
      floor = older.floor;
    }

    expect(read).toEqual(matching.toReversed());
  });

  test("goes further back when the latest events are all routine", async () => {
    const read = async (type: string) => (await readOlder(log(upTo(1000), 1000, type), {}, 1000)).events.length;

    expect([await read("skill.published"), await read("hint.offered")]).toEqual([200, 400]);
  });
});

test("a flood of new events pushes out the oldest, and leaves no gap in the feed", async () => {
  const [client, filter] = [log(upTo(10), 10), {}];
  const { result } = onPage(() => useFeed(filter), { client });
  await waitFor(() => expect(result.current.events).toHaveLength(10));
  const [start, listener] = client.timeline.mock.calls[0];
  expect(start.after).toBe(10);

  for (const position of upTo(2005, 11)) listener.next({ type: "skill.published", position });

  await waitFor(() => expect(result.current.floor).toBe(5));
  expect(positions(result.current.events)).toEqual(upTo(2005, 6).toReversed());
});

test("the feed stays as it is for a time that it holds, and moves to one that it does not", async () => {
  const [client, filter] = [log(upTo(1000), 1000), {}];
  let asOf: string | undefined;
  const { result, rerender } = onPage(() => useFeed(filter, asOf), { client });
  async function choose(position: number | undefined, newest: number) {
    asOf = position ? timeOf(position) : undefined;
    rerender();
    await waitFor(() => expect(result.current.events?.[0]?.position).toBe(newest));
    return client.timeline.mock.calls.length;
  }

  expect(await choose(undefined, 1000)).toBe(1);
  expect(await choose(900, 1000)).toBe(1);
  expect(await choose(500, 500)).toBe(2);
  expect(await choose(450, 500)).toBe(2);
  expect(await choose(600, 600)).toBe(3);
  expect(await choose(undefined, 1000)).toBe(4);
});
