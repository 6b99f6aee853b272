/** Showing what an agent reported, which may be any JSON. */
import { Code } from "../parts";

const SHORT = 120;

export const asText = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const isEmpty = (value: unknown) =>
  value == null || value === "" || (isRecord(value) && Object.values(value).every((part) => part == null));

/** One line, such as `service: billing, region: eu`. */
export function gist(value: unknown): string {
  if (isEmpty(value)) return "";
  const text = isRecord(value)
    ? Object.entries(value)
        .filter(([, part]) => part != null)
        .map(([name, part]) => `${name}: ${asText(part)}`)
        .join(", ")
    : asText(value);
  return text.length > 2 * SHORT ? `${text.slice(0, 2 * SHORT)}…` : text;
}

/** Short values in the line, and long ones in a box. */
export function Value({ value }: { value: unknown }) {
  if (value == null) return <span className="muted">–</span>;
  return asText(value).length <= SHORT ? <code>{gist(value) || asText(value)}</code> : <Code value={value} />;
}

/** A path or a URL from data. Only a web address is a link. */
export function Reference({ value }: { value: string }) {
  if (!/^https?:\/\//i.test(value)) return <code>{value}</code>;
  return (
    <a href={value} target="_blank" rel="noopener noreferrer nofollow">
      {value}
    </a>
  );
}
