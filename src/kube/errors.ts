export interface Status {
  code?: number;
  reason?: string;
  message?: string;
  details?: { name?: string; kind?: string; causes?: { reason?: string; message?: string; field?: string }[] };
}

/** The server answered, and said no. */
export class ApiError extends Error {
  constructor(
    readonly code: number,
    readonly status: Status,
  ) {
    super(status.message ?? `The server answered ${code}`);
  }
}

/** The server could not be reached, or the connection broke. */
export class ConnectionError extends Error {}

/** No credentials could be had. Nothing runs again until the user asks. */
export class SignInError extends Error {}

const hasCode = (code: number) => (error: unknown) => error instanceof ApiError && error.code === code;
export const isUnauthorized = hasCode(401);
export const isForbidden = hasCode(403);
export const isNotFound = hasCode(404);
export const isConflict = hasCode(409);
export const isGone = hasCode(410);

export const isAbort = (error: unknown): boolean => error instanceof Error && error.name === 'AbortError';
export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
