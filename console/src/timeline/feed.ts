import { PositionDocument, type EventFilter, type TimelineEvent } from "@living-skills/frontend-contract";
import { useEffect, useState } from "react";

import { useSession } from "../data/session";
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

/** The newest events, then each new one, once. `filter` must keep its identity. */
export function useFeed(filter: EventFilter) {
  const { client } = useSession();
  const [feed, setFeed] = useState<Feed>({ floor: 0 });
  const [attempt, setAttempt] = useState(0);

  useEffect(() => {
    let isOver = false;
    let unsubscribe = () => {};
    let waiting: TimelineEvent[] = [];
    const fail = (error: Error) => !isOver && setFeed((now) => ({ ...now, error }));
    function show() {
      const arrived = waiting.reverse();
      waiting = [];
      if (!isOver) setFeed((now) => withNew(now, arrived));
    }
    async function follow() {
      const { position } = (await client.request(PositionDocument, {})).status;
      const first = await readOlder(client, filter, position);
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
  }, [client, filter, attempt]);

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

  function restart() {
    setFeed({ floor: 0 });
    setAttempt(attempt + 1);
  }

  return { ...feed, loadOlder, restart };
}
