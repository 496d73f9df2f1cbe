import { isJsonObject, type Json, type JsonObject, type Members, objectRope, objectText } from '../../json/json.ts';
import type { Rope } from '../../json/rope.ts';
import { Cancellation } from '../../mcp/cancellation.ts';
import type { Reply } from '../../mcp/message.ts';
import type { Exchange } from '../exchange.ts';
import { type Failure, timedOut, unavailable } from '../failure.ts';
import type { Connection } from './connection.ts';

/** What a server said of itself when the session opened. */
export interface ServerFacts {
  protocolVersion: string;
  serverVersion: string | null;
  capabilities: JsonObject;
  instructions: string | undefined;
}

/** What a session hears outside any request. */
export interface SessionEvents {
  notice(method: string, params: Json<JsonObject>): void;
  /** Undefined when no stream to the caller is open. */
  ask(method: string, params: Json<JsonObject>): Promise<Reply> | undefined;
  interrupted(): void;
  closed(failure: Failure): void;
}

/** A conversation with a server in either era. Requests reject with a `Failure`. */
export interface Session {
  readonly era: 'legacy' | 'modern';
  readonly facts: ServerFacts;
  readonly connection: Connection;
  request(exchange: Exchange): Promise<Reply>;
  subscribe(uri: string, cancellation: Cancellation): Promise<Reply>;
  unsubscribe(uri: string): void;
}

export function factsOf(
  protocolVersion: string,
  { capabilities, instructions }: JsonObject,
  serverInfo: unknown,
): ServerFacts {
  return {
    protocolVersion,
    serverVersion:
      isJsonObject(serverInfo) && typeof serverInfo.version === 'string' ? serverInfo.version.slice(0, 100) : null,
    capabilities: isJsonObject(capabilities) ? capabilities : {},
    instructions: typeof instructions === 'string' && instructions ? instructions : undefined,
  };
}

export const offers = ({ capabilities }: ServerFacts, capability: string, feature?: string): boolean => {
  const declared = capabilities[capability];
  return isJsonObject(declared) && (!feature || declared[feature] === true);
};

/** The request's params, with the id that the connection chose as its progress token. */
export function paramsText(
  { params, meta, wantsProgress }: Exchange,
  id: number,
  ownMeta?: Members,
  own?: Members,
): Rope {
  const progressToken = wantsProgress ? String(id) : undefined;
  const hasMeta = meta ?? ownMeta ?? progressToken;
  return objectRope(params, own, { _meta: hasMeta && objectText(meta, ownMeta, { progressToken }) });
}

/** For the gateway's own requests, which no caller's deadline covers. */
export async function withDeadline<T>(millis: number, work: (cancellation: Cancellation) => Promise<T>): Promise<T> {
  const cancellation = new Cancellation();
  const timer = setTimeout(() => cancellation.cancel(timedOut(millis)), millis).unref();
  try {
    return await work(cancellation);
  } finally {
    clearTimeout(timer);
  }
}

export function resultOf(method: string, reply: Reply): Json<JsonObject> {
  if (reply.result) return reply.result;
  const { code, message } = reply.error.value;
  throw unavailable(`answered ${method} with error ${code}: ${String(message).slice(0, 200)}`, {
    status: reply.status ?? 200,
  });
}
