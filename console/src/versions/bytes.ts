/** A textarea knows only "\n". These give typed text the form that its file had. */

const ENDING = /\r\n|\r|\n/g;
const MARK = "\ufeff";
const MARK_IN_BASE64 = "77u/";

export const asTyped = (text: string) => text.replace(ENDING, "\n");

/** A line that was there before keeps its own ending. A new one gets the ending of the line above it. */
function withEndingsOf(original: string, typed: string): string {
  const endings = original.match(ENDING) ?? [];
  const byLine = new Map<string, string[]>();
  original.split(ENDING).forEach((line, index) => {
    if (!byLine.has(line)) byLine.set(line, []);
    if (endings[index]) byLine.get(line)?.push(endings[index]);
  });
  let ending = endings[0] ?? "\n";
  return typed.replace(/([^\n]*)(\n|$)/g, (_, line: string, ends: string) => {
    ending = byLine.get(line)?.shift() ?? ending;
    return ends ? line + ending : line;
  });
}

function base64(text: string): string {
  return btoa(Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join(""));
}

/** UTF-8, with the original's line endings and byte order mark. */
export function encoded(typed: string, original?: { text: string; content: string }): string {
  if (!original) return base64(typed);
  if (asTyped(original.text) === typed) return original.content;
  return base64((original.content.startsWith(MARK_IN_BASE64) ? MARK : "") + withEndingsOf(original.text, typed));
}
