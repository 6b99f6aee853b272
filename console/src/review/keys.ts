import { useEffectEvent, useLayoutEffect } from "react";

const TYPING = "textarea, select, [contenteditable], input:not([type=checkbox])";

/** Single keys. None fires while typing or in a dialog, and one that is held down fires once unless it `repeats`. */
export function useKeys(keys: Record<string, () => unknown>, repeats: string[] = []): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const act = keys[event.key];
    if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.repeat && !repeats.includes(event.key)) return;
    if (document.querySelector("dialog[open]")) return;
    if (event.target instanceof Element && event.target.closest(TYPING)) return;
    // Or the letter would be typed into the dialog that it opens.
    event.preventDefault();
    act();
  });
  // A button's key works from the moment that the button shows.
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent) => onKey(event);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);
}
