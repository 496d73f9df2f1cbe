import type { Rope } from '../../json/rope.ts';
import type { Reply } from '../../mcp/message.ts';
import type { Failure } from '../failure.ts';

/** Gives up on a response: at once, or if it is still open after `graceMs`. */
export type HangUp = (graceMs?: number) => void;

/** One message on its way to a server. */
export interface Delivery {
  /** Present for a request. */
  id?: number;
  headers?: Record<string, string>;
  traceHeaders?: Record<string, string>;
  /** Set once the message may have left the gateway. */
  sent: boolean;
  /** Set by a channel that gives each message an HTTP request of its own: hangs up on it. Cleared once it is answered. */
  hangUp?: HangUp;
  /** Ends it without a response message: a notification was taken, or HTTP carried an error. */
  settle(outcome: Reply | Failure | undefined): void;
}

export interface ChannelEvents {
  /** `via` is the request on whose response it came. Returns false for text that is not JSON-RPC. */
  message(text: string, via?: Delivery): boolean;
  /** Hides credentials in JSON that does not pass through `message`. */
  mask(json: string): string;
  /** A response to request `id` could not be read. */
  lost(id: number, failure: Failure): void;
  /** The stream of the server's own notices broke, so some may have been missed. */
  interrupted(): void;
  closed(failure: Failure): void;
}

/** Moves JSON-RPC text to and from a server. It never repeats a message that the server may have read. */
export interface Channel {
  readonly kind: 'stdio' | 'streamable-http' | 'http-sse';
  send(text: Rope, delivery: Delivery): void;
  /** The legacy handshake has agreed on this version. */
  agreed?(version: string): void;
  /** Opens what carries a legacy server's own messages. */
  listen?(): Promise<void>;
  close(): Promise<void>;
}

export type OpenChannel = (events: ChannelEvents) => Channel;
