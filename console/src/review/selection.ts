/** The selected item. It is named in the address and never follows from a position, so no live update moves it. */
import { useEffect, useRef, useSyncExternalStore } from "react";

import { useParam } from "../data/address";
import type { Entry } from "./queue";

const MOVED = "review-selection";

function watch(listener: () => void) {
  addEventListener(MOVED, listener);
  return () => removeEventListener(MOVED, listener);
}

// The router draws a new address at its leisure, and the next key must not reach the item that was left.
const inAddress = () => new URLSearchParams(location.hash.split("?")[1]).get("item") ?? undefined;

export function useSelection(entries: Entry[]) {
  const [, setItem] = useParam("item");
  const selected = useSyncExternalStore(watch, inAddress);
  const index = entries.findIndex((entry) => entry.key === selected);
  const lastIndex = useRef(0);
  const mayPickFirst = useRef(true);

  function select(key: string | undefined) {
    setItem(key);
    dispatchEvent(new Event(MOVED));
  }

  useEffect(() => {
    if (index >= 0) lastIndex.current = index;
    if (selected) mayPickFirst.current = true;
    // What arrives in an empty inbox waits to be chosen.
    else if (!entries.length) mayPickFirst.current = false;
    else if (mayPickFirst.current && location.hash.startsWith("#/review")) select(entries[0]?.key);
  });

  return {
    selected,
    select,
    move(step: 1 | -1) {
      // If the selected item has left the list, its follower now has its place.
      const next = index >= 0 ? index + step : lastIndex.current + Math.min(step, 0);
      const entry = entries[Math.max(0, Math.min(next, entries.length - 1))];
      if (entry) select(entry.key);
    },
    /** Leaves the decided items for the next one, unless the person has gone elsewhere meanwhile. */
    moveOn(decided: (string | undefined)[] = [selected], to?: string) {
      if (inAddress() !== selected || !decided.includes(selected)) return;
      const waits = (entry: Entry) => !decided.includes(entry.key);
      const following = entries.slice(index >= 0 ? index : lastIndex.current).find(waits);
      select(to ?? (following ?? entries.filter(waits).at(-1))?.key);
    },
  };
}
