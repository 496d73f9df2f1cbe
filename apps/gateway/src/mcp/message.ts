import { isJsonObject, Json, type JsonObject } from '../json/json.ts';
import { Rope, type Text } from '../json/rope.ts';

export type Message = Json<{ jsonrpc?: unknown; id?: unknown; method?: unknown }>;

export type RpcError = Json<{ code: number; message: string; data?: unknown }>;

/** The answer to a request. `status` is the HTTP status that came with an error. */
export type Reply =
  | { result: Json<JsonObject>; error?: undefined }
  | { result?: undefined; error: RpcError; status?: number };

export function errorReply(code: number, message: string, data?: unknown): Reply & { error: RpcError } {
  const error = { code, message, data };
  return { error: new Json(JSON.stringify(error), error) };
}

export const resultReply = (text: string): Reply => ({ result: Json.parse(text) });

/** Undefined if the message is not a well-formed response. */
export function replyOf(message: Json): Reply | undefined {
  const error = message.object('error');
  if (error) return typeof error.value.code === 'number' ? { error: error as unknown as RpcError } : undefined;
  const result = message.object('result');
  return result && { result };
}

export const isMessage = (json: Json): json is Message => isJsonObject(json.value);

// An id is passed as its JSON text, because a caller's may be an integer too large for a double.
export const requestText = (id: string, method: string, params: Text): Rope =>
  new Rope(`{"jsonrpc":"2.0","id":${id},"method":"${method}","params":`).add(params).add('}');

export const notificationText = (method: string, params = '{}'): string =>
  `{"jsonrpc":"2.0","method":"${method}","params":${params}}`;

export const responseText = (id: string, member: 'result' | 'error', body: Text): Rope =>
  new Rope(`{"jsonrpc":"2.0","id":${id},"${member}":`).add(body).add('}');

export const replyText = (id: string, { result, error }: Reply): Rope =>
  result ? responseText(id, 'result', result.text) : responseText(id, 'error', error.text);

/** A response names its id before or after the result, so one end of one that is too large to parse still holds it. */
export const idAtEnds = (head: string, tail: string): number =>
  Number(
    (
      /^\s*\{\s*(?:"jsonrpc":\s*"2.0",\s*)?"id":\s*(\d+)/.exec(head) ??
      /"id":\s*(\d+)(?:,\s*"jsonrpc":\s*"2.0")?\s*\}\s*$/.exec(tail)
    )?.[1],
  );
