import { PositionDocument, type EventFilter, type TimelineEvent } from "@living-skills/frontend-contract";
import { useEffect, useRef, useState } from "react";

import { useRecoveries } from "../data/outages";
import { useSession } from "../data/session";
import { isLater } from "./kinds";
import { MOST_AT_ONCE, readOlder } from "./older";

const KEPT = 2000;
const BATCH_MS = 150;

interface Feed {
  /** Newest first, with none left out between the first and the last. Undefined until the first have been read. */
  events?: TimelineEvent[];
  /** Events at this position and below are not held. */
  floor: number;
  /** Set once the reader has gone so far back that new events are only counted. */
  unseen?: number;
  isLoading?: boolean;
  error?: Error;
}

function withNew(feed: Feed, arrived: TimelineEvent[]): Feed {
  if (feed.unseen !== undefined) return { ...feed, unseen: feed.unseen + arrived.length };
  const events = [...arrived, ...(feed.events ?? [])];
  return { ...feed, events: events.slice(0, KEPT), floor: events[KEPT]?.position ?? feed.floor };
}

/** Whether the place of a time lies among the events that are held. No time stands for now. */
function reaches({ events, floor, unseen }: Feed, time?: string): boolean {
  const [newest, oldest] = [events?.[0], events?.at(-1)];
  if (!time) return unseen === undefined;
  const isEarlyEnough = !!events && (floor === 0 || (!!oldest && !isLater(oldest, time)));
  return isEarlyEnough && (unseen === undefined || (!!newest && Date.parse(newest.recordedAt) >= Date.parse(time)));
}

/**
 * The newest events, then each new one, once. `filter` must keep its identity.
 * It moves to `asOf` if that lies outside what it holds, and otherwise stays as it is.
 */
export function useFeed(filter: EventFilter, asOf?: string) {
  const { client } = useSession();
  const [feed, setFeed] = useState<Feed>({ floor: 0 });
  // A new object starts the feed again.
  const [start, setStart] = useState({ time: asOf });
  const recoveries = useRecoveries();
  const [seen, setSeen] = useState({ asOf, recoveries });
  if (seen.asOf !== asOf || seen.recoveries !== recoveries) {
    setSeen({ asOf, recoveries });
    if (seen.asOf === asOf ? feed.error && !feed.events : !reaches(feed, asOf)) restart(asOf);
  }

  const held = useRef(feed.events);
  useEffect(() => {
    held.current = feed.events;
  });

  useEffect(() => {
    let isOver = false;
    let unsubscribe = () => {};
    let waiting: TimelineEvent[] = [];
    const fail = (error: Error) => !isOver && setFeed((now) => ({ ...now, error }));
    function show() {
      const arrived = waiting.reverse();
      waiting = [];
      if (isOver) return;
      // The events on the screen may quote what was erased, so they are read again.
      const erased = new Set(arrived.filter(({ type }) => type.endsWith(".erased")).map(({ subject }) => subject));
      const others = [...arrived.filter(({ type }) => !type.endsWith(".erased")), ...(held.current ?? [])];
      if (others.some(({ subject }) => erased.has(subject))) setStart({ ...start });
      else setFeed((now) => withNew(now, arrived));
    }
    async function follow() {
      const { position } = (await client.request(PositionDocument, {})).status;
      let first: Feed = await readOlder(client, filter, position);
      if (!reaches(first, start.time))
        first = { ...(await readOlder(client, filter, position, start.time)), unseen: 0 };
      if (isOver) return;
      setFeed(first);
      unsubscribe = client.timeline(
        { filter, after: position },
        { next: (event) => waiting.push(event) === 1 && setTimeout(show, BATCH_MS), error: fail },
      );
    }
    follow().catch(fail);
    return () => {
      isOver = true;
      unsubscribe();
    };
  }, [client, filter, start]);

  async function loadOlder() {
    const isFull = (feed.events?.length ?? 0) + MOST_AT_ONCE > KEPT;
    setFeed((now) => ({ ...now, isLoading: true, error: undefined, unseen: now.unseen ?? (isFull ? 0 : undefined) }));
    try {
      const older = await readOlder(client, filter, feed.floor);
      setFeed((now) => {
        // A flood of new events may have pushed out those that these would join.
        if (now.floor !== feed.floor || !now.events) return { ...now, isLoading: false };
        const events = [...now.events, ...older.events];
        return {
          events: now.unseen === undefined ? events : events.slice(-KEPT),
          floor: older.floor,
          unseen: now.unseen,
        };
      });
    } catch (error) {
      setFeed((now) => ({ ...now, isLoading: false, error: error as Error }));
    }
  }

  function restart(time?: string) {
    setFeed({ floor: 0 });
    setStart({ time });
  }

  return { ...feed, loadOlder, restart };
}
