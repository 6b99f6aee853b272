/** How many things wait for a decision, for the sidebar. */
export function useWaitingCount(): number | undefined {
  return undefined;
}
