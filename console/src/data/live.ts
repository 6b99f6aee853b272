import type { Connection } from "@living-skills/frontend-contract";
import { notifyManager, useQueryClient, type QueryClient } from "@tanstack/react-query";
import { useEffect, useState } from "react";

import { followed } from "./following";
import { noteRecovery } from "./outages";
import { useSession } from "./session";

const PAUSE_MS = 1000;

/** Reads the screen's data again, and ends once the screen has been drawn with it. */
export async function refresh(queries: QueryClient, except?: Set<string>): Promise<void> {
  await queries.invalidateQueries({
    predicate: (query) => (!query.meta?.fixed && !except?.has(query.queryHash)) || query.state.status === "error",
  });
  // Components hear of the answers a moment later. What follows an action must not see the screen from before it.
  await new Promise<void>((resolve) => notifyManager.schedule(resolve));
}

/** Follows the log, and reads the screen's data again: one round at a time, however fast events come. */
export function useLiveUpdates(): Connection {
  const { client, position, signOut } = useSession();
  const queries = useQueryClient();
  const [connection, setConnection] = useState<Connection>("connecting");

  useEffect(() => {
    let isStale = false;
    let isRefreshing = false;
    async function catchUp() {
      isStale = true;
      if (isRefreshing) return;
      isRefreshing = true;
      while (isStale) {
        isStale = false;
        // A first read that is under way may be older than the event, and is not started again.
        if (
          queries
            .getQueryCache()
            .findAll({ fetchStatus: "fetching" })
            .some((query) => !query.state.data)
        )
          isStale = true;
        await refresh(queries, followed);
        await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
      }
      isRefreshing = false;
    }
    let wasLost = false;
    return client.timeline(
      { after: position },
      {
        next: catchUp,
        connection: (state) => {
          setConnection(state);
          // Reads that failed during the outage get another try.
          if (wasLost && state === "live") {
            noteRecovery();
            void catchUp();
          }
          wasLost = state !== "live";
        },
        error: (error) => {
          if (error.code === "UNAUTHENTICATED") signOut(error.message);
          // The log is shorter than it was, so a backup has been restored, and nothing on the screen holds.
          else if (error.code === "INVALID_INPUT") location.reload();
          else setConnection("connecting");
        },
      },
    );
  }, [client, position, queries, signOut]);

  return connection;
}
