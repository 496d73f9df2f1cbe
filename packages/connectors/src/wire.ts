/** The first line of a connector's input. MCP follows. */
export interface Greeting {
  version: string;
  address: string;
  options: unknown;
  /** From an `auth` that never changes. */
  headers: Record<string, string>;
}

/** In the `_meta` of a call. */
export const CALL_KEY = 'toolgate/call';

export interface CallTerms {
  /** The token of this call, from an `auth` that uses OAuth. */
  headers?: Record<string, string>;
  /** Those of the tool's `anyScopes` that the caller has. */
  scopes?: string[];
  /** The caller is from outside the organisation, and must not see what staff write to each other. */
  isExternal?: boolean;
  /** Differs for each caller. */
  cursorKey: string;
}

/** In the `_meta` of a result. */
export const REPORT_KEY = 'toolgate/report';

/** `denied`: a guard that only the connector can apply has refused. Its message is the reason alone. */
export type TroubleKind = 'denied' | 'unauthorized' | 'throttled' | 'unavailable' | 'timeout' | 'too_large';

export interface Report {
  objects: string[];
  statement?: string;
  /** The gateway makes a refusal of it. The message completes "The server …". */
  trouble?: { kind: TroubleKind; message: string; mayHaveRun: boolean; retryAfterMs?: number };
}

/** Answered with `{ problem }`, or with `{}` while the system is well. */
export const HEALTH_METHOD = 'toolgate/health';
