import type { Json, JsonObject, Members } from '../json/json.ts';
import type { Abilities } from '../mcp/abilities.ts';
import type { Cancellation } from '../mcp/cancellation.ts';
import type { Reply } from '../mcp/message.ts';

/** Puts a server's request to the caller. */
export type Ask = (method: string, params: Json<JsonObject>) => Promise<Reply>;

/** Hears what a server sends before its answer. */
export interface Observer {
  notify(method: string, params: Json<JsonObject>): void;
  /** Absent for a modern caller, who is asked through an `input_required` result instead. */
  ask?: Ask;
  /** Belongs to a listen stream, not to a call. */
  standing?: boolean;
}

/** One request to a server, in terms that belong to neither era. */
export interface Exchange {
  method: string;
  params: Members;
  /** The caller's `_meta`, less what belongs to its own hop. */
  meta?: Members;
  /** The trace context of `meta` again, for a server whose tracing knows HTTP but not MCP. */
  traceHeaders?: Record<string, string>;
  /** Repeated in headers towards a modern server. */
  name?: string;
  mirrored?: Record<string, string>;
  abilities: Abilities;
  logLevel?: string;
  wantsProgress?: boolean;
  /** A modern caller's answers to the previous round. */
  input?: { responses?: Json<JsonObject>; state?: string };
  /** For a connector: those of the tool's `anyScopes` that the caller has. */
  heldScopes?: string[];
  /** For a connector: the caller is an external client. */
  isExternal?: boolean;
  observer?: Observer;
  cancellation: Cancellation;
}
