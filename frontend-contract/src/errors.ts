export type ErrorCode =
  "UNAUTHENTICATED" | "FORBIDDEN" | "NOT_FOUND" | "INVALID_INPUT" | "CONFLICT" | "LIMIT_EXCEEDED" | "UNAVAILABLE";

/** The message names the cause and the remedy, and is fit to show. */
export class ApiError extends Error {
  override name = "ApiError";

  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly extensions: Record<string, unknown> = {},
  ) {
    super(message);
  }

  /** From an entry of a response's `errors`. */
  static from(error?: { message: string; extensions?: Record<string, unknown> }): ApiError {
    const code = (error?.extensions?.code ?? "UNAVAILABLE") as ErrorCode;
    return new ApiError(code, error?.message ?? "The server gave no answer. Try again.", error?.extensions);
  }
}
