/** The selected item. It is named in the address and never follows from a position, so no live update moves it. */
import { useEffect, useLayoutEffect, useRef, useSyncExternalStore } from "react";

import { useParam } from "../data/address";
import type { Entry } from "./queue";

const MOVED = "review-selection";

function watch(listener: () => void) {
  addEventListener(MOVED, listener);
  return () => removeEventListener(MOVED, listener);
}

const inAddress = (name: string) => new URLSearchParams(location.hash.split("?")[1]).get(name) ?? undefined;

/** The router draws a new address at its leisure, and the next key must not reach the item or list that was left. */
export function usePromptParam(name: string): [string | undefined, (value: string | undefined) => void] {
  const [, setParam] = useParam(name);
  function set(value: string | undefined) {
    setParam(value);
    dispatchEvent(new Event(MOVED));
  }
  return [useSyncExternalStore(watch, () => inAddress(name)), set];
}

export interface Onward {
  /** The item that the decision has made. */
  next?: string;
  /** The item may need more than one decision. */
  staysIfListed?: boolean;
}

export function useSelection(entries: Entry[]) {
  const [selected, select] = usePromptParam("item");
  const index = entries.findIndex((entry) => entry.key === selected);
  const lastIndex = useRef(0);
  const mayPickFirst = useRef(true);
  const listed = useRef(entries);
  useLayoutEffect(() => void (listed.current = entries));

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
    /**
     * Leaves the decided items for the next one, unless the person has gone elsewhere meanwhile.
     * `entries` is the list that they decided in, and gives the order. `listed` says what is left of it by now.
     */
    moveOn(decided: string[], { next, staysIfListed }: Onward = {}) {
      if (!selected || inAddress("item") !== selected || !decided.includes(selected)) return;
      const keys = listed.current.map((entry) => entry.key);
      if (staysIfListed && keys.includes(selected)) return;
      const waiting = keys.filter((key) => !decided.includes(key));
      const following = entries
        .slice(index >= 0 ? index : lastIndex.current)
        .find((entry) => waiting.includes(entry.key));
      select(next ?? following?.key ?? waiting.at(-1));
    },
  };
}
