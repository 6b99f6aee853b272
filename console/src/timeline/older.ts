import {
  TimelineEventsDocument,
  type Client,
  type EventFilter,
  type TimelineEvent,
} from "@living-skills/frontend-contract";

import { isRoutine } from "./kinds";

const PAGE = 200;
const ENOUGH_NOTABLE = 30;
const ENOUGH = 400;
export const MOST_AT_ONCE = ENOUGH + PAGE;

/**
 * Every matching event past `floor` and up to `upTo`, newest first.
 *
 * The log is only read forwards, so this reads windows that step back. They grow while a filter matches little, and
 * are halved when one holds more than a page, which finds a quiet skill's events in a long log in a few requests.
 */
export async function readOlder(client: Client, filter: EventFilter, upTo: number) {
  const events: TimelineEvent[] = [];
  let floor = upTo;
  let span = PAGE;
  let crowdedFrom: number | undefined;
  while (floor > 0 && events.length < ENOUGH && events.filter((one) => !isRoutine(one)).length < ENOUGH_NOTABLE) {
    const after = crowdedFrom === undefined ? Math.max(0, floor - span) : Math.floor((crowdedFrom + floor) / 2);
    const page = (await client.request(TimelineEventsDocument, { filter, after, first: PAGE })).events;
    if (page.scannedTo < floor) {
      crowdedFrom = after;
      continue;
    }
    const found = page.nodes.filter((event) => event.position <= floor);
    events.push(...found.reverse());
    floor = after;
    if (found.length < PAGE / 8) span *= 8;
    if (crowdedFrom !== undefined && floor - crowdedFrom <= PAGE) [crowdedFrom, span] = [undefined, PAGE];
  }
  return { events, floor };
}
