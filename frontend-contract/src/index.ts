export * from "./client.js";
export * from "./errors.js";
export * from "./generated.js";
export type { Connection, Listener, Operation, TimelineEvent } from "./subscriptions.js";
