import type { DocumentTypeDecoration } from "@graphql-typed-document-node/core";
import { createClient, type Client as Socket } from "graphql-ws";

import { ApiError } from "./errors.js";
import type { TimelineSubscription } from "./generated.js";

/** A generated document, or any string of GraphQL. */
export type Operation<Result, Variables> =
  (DocumentTypeDecoration<Result, Variables> & { toString(): string }) | string;
export type TimelineEvent = TimelineSubscription["timeline"];
export type Connection = "connecting" | "live";

export interface Listener<Value> {
  next(value: Value): void;
  /** The subscription is over for good, as when its token was revoked. Outages are not errors. */
  error?(error: ApiError): void;
  complete?(): void;
  connection?(state: Connection): void;
}

const TOKEN_REFUSED = 4403;
const FIRST_PAUSE_MS = 200;
const LONGEST_PAUSE_MS = 5000;
const PING_MS = 15_000;

/** Subscriptions that share one WebSocket, and start again after any outage. */
export class Subscriptions {
  private readonly socket: Socket;

  constructor(url: string, token: string, webSocketImpl?: unknown) {
    let unanswered: ReturnType<typeof setTimeout> | undefined;
    this.socket = createClient({
      url: url.replace(/^http/, "ws"),
      connectionParams: { authorization: `Bearer ${token}` },
      webSocketImpl,
      // The library would retry with the first variables, and so repeat events.
      retryAttempts: 0,
      keepAlive: PING_MS,
      on: {
        // A connection can die without closing, as when a laptop sleeps.
        ping: (received) => {
          if (!received) unanswered = setTimeout(() => this.socket.terminate(), PING_MS);
        },
        pong: () => clearTimeout(unanswered),
        closed: () => clearTimeout(unanswered),
      },
    });
  }

  /** `variables` is asked again for each attempt. Returns the function that stops it. */
  start<Result, Variables>(
    operation: Operation<Result, Variables>,
    variables: () => Variables | Promise<Variables>,
    listener: Listener<Result>,
  ): () => void {
    let stopped = false;
    let pause = FIRST_PAUSE_MS;
    let cancel = () => {};
    const live = () => {
      pause = FIRST_PAUSE_MS;
      listener.connection?.("live");
    };
    const unwatch = this.socket.on("connected", live);
    const stop = () => {
      stopped = true;
      unwatch();
      cancel();
    };

    const attempt = async () => {
      let isOver = false;
      const end = (error?: ApiError) => {
        if (isOver || stopped) return;
        isOver = true;
        cancel();
        if (error?.code === "UNAVAILABLE") {
          listener.connection?.("connecting");
          const timer = setTimeout(attempt, pause * (0.5 + Math.random()));
          cancel = () => clearTimeout(timer);
          pause = Math.min(pause * 2, LONGEST_PAUSE_MS);
        } else {
          stop();
          if (error) listener.error?.(error);
          else listener.complete?.();
        }
      };
      let payload;
      try {
        payload = { query: String(operation), variables: (await variables()) as Record<string, unknown> };
      } catch (problem) {
        return end(explained(problem));
      }
      if (stopped) return;
      cancel = this.socket.subscribe<Result>(payload, {
        next: ({ data, errors }) => {
          if (isOver || stopped) return;
          if (errors || !data) return end(ApiError.from(errors?.[0]));
          live();
          listener.next(data);
        },
        error: (problem) => end(explained(problem)),
        complete: () => end(),
      });
    };

    void attempt();
    return stop;
  }

  close(): void {
    Promise.resolve(this.socket.dispose()).catch(() => {});
  }
}

function explained(problem: unknown): ApiError {
  if (problem instanceof ApiError) return problem;
  if (Array.isArray(problem)) return ApiError.from(problem[0]);
  if ((problem as { code?: unknown } | null)?.code === TOKEN_REFUSED) {
    return new ApiError("UNAUTHENTICATED", "The token is not valid here, or was revoked. Sign in again.");
  }
  return new ApiError("UNAVAILABLE", "The connection was lost.");
}
