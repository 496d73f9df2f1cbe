import type { IncomingHttpHeaders } from 'node:http';
import type { Text } from '../json/rope.ts';
import type { Identity } from '../registry/viewer.ts';
import type { Responder } from './responder.ts';

/** An authenticated request to an MCP endpoint. */
export interface Request {
  headers: IncomingHttpHeaders;
  identity: Identity;
  /** The same key or token under the config in force now. */
  identify(): Identity | undefined;
  /** The `WWW-Authenticate` that asks for a token with these scopes, or for any valid one. */
  challenge(scopes?: string[]): string;
  scope: string | undefined;
  responder: Responder;
}

export const headerOf = ({ headers }: Request, name: string): string | undefined => headers[name]?.toString();

/** The answer to one JSON-RPC request, before an id is put on it. */
export interface Response {
  member: 'result' | 'error';
  body: Text;
  /** The HTTP status, if not 200. */
  status?: number;
  needsScopes?: string[];
}

export const success = (body: Text): Response => ({ member: 'result', body });

export const failure = (code: number, message: string, status?: number, data?: unknown): Response => ({
  member: 'error',
  body: JSON.stringify({ code, message, data }),
  status,
});
