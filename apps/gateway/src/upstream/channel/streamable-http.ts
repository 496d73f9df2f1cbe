import type { IncomingHttpHeaders } from 'node:http';
import { Json } from '../../json/json.ts';
import type { Rope } from '../../json/rope.ts';
import { type Reply, replyOf, requestText } from '../../mcp/message.ts';
import { StreamPace } from '../backoff.ts';
import { type Failure, sessionLost, unavailable } from '../failure.ts';
import { eventStream, ignoredBody, isEventStream, statusFailure, wholeBody } from './bodies.ts';
import type { Channel, ChannelEvents, Delivery, HangUp } from './channel.ts';
import type { BodyReader, HttpSender } from './http-client.ts';

const POST_HEADERS = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
const RECONNECT_MS = 1000;
const STREAM_OPENING_MS = 100;
const GOODBYE_MS = 1000;

/** Where a broken event stream can be picked up. */
interface Position {
  lastEventId?: string;
  retryMs: number;
}

function errorIn(body: string, events: ChannelEvents): Reply | undefined {
  try {
    const reply = replyOf(Json.parse(events.mask(body), 32));
    return reply?.error && reply;
  } catch {
    return undefined;
  }
}

/** The protocol says 404, but many servers answer 400. Others give both for a request that they did read. */
function isUnknownSession(status: number, code: number | undefined, body: string): boolean {
  const ofTransport = code === undefined || code === -32000 || code === -32600;
  if (status === 404) return ofTransport || code === -32001 || /session/i.test(body);
  return status === 400 && ofTransport && /session.?id|session (not found|expired)|not initialized/i.test(body);
}

export class StreamableHttpChannel implements Channel {
  readonly kind = 'streamable-http';
  /** The session's id and version. Empty in the modern era, whose requests bring their own headers. */
  readonly #session: Record<string, string> = {};
  #established = false;
  #closed = false;
  #listening = false;
  readonly #pace = new StreamPace();
  #stopListening: (() => void) | undefined;

  constructor(
    private readonly client: HttpSender,
    private readonly resultBytes: number,
    private readonly events: ChannelEvents,
  ) {}

  send(text: Rope, delivery: Delivery): void {
    const headers = { ...POST_HEADERS, ...this.#session, ...delivery.headers, ...delivery.traceHeaders };
    const position: Position = { retryMs: RECONNECT_MS };
    delivery.hangUp = this.client.send(
      { method: 'POST', headers, body: text.toBuffer() },
      {
        sending: () => (delivery.sent = true),
        response: (status, responseHeaders) => this.#read(status, responseHeaders, delivery, position),
        failed: (failure) => this.#broken(delivery, position, failure),
      },
    );
  }

  agreed(version: string): void {
    this.#session['mcp-protocol-version'] = version;
    this.#established = true;
  }

  listen(): Promise<void> {
    // A server drops what it says before the stream is open, but some send no headers until they have an event.
    return new Promise((answered) => {
      this.#listen({ retryMs: RECONNECT_MS }, answered);
      setTimeout(answered, STREAM_OPENING_MS).unref();
    });
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#stopListening?.();
    if (!this.#session['mcp-session-id']) return;
    await new Promise<void>((done) => {
      const response = () => ({ ...ignoredBody, end: done });
      const hangUp = this.client.send({ method: 'DELETE', headers: this.#session }, { response, failed: () => done() });
      setTimeout(() => done(hangUp()), GOODBYE_MS).unref();
    });
  }

  #read(status: number, headers: IncomingHttpHeaders, delivery: Delivery, position: Position): BodyReader {
    if (status >= 300) return wholeBody(this.resultBytes, (body) => this.#refused(status, body, delivery));
    const sessionId = headers['mcp-session-id'];
    if (typeof sessionId === 'string' && !this.#established && !delivery.headers)
      this.#session['mcp-session-id'] = sessionId;
    if (delivery.id === undefined) return { ...ignoredBody, end: () => delivery.settle(undefined) };
    // Some servers only accept a request here, and answer it on their own stream.
    if (status === 202 && this.#listening) return ignoredBody;
    const ended = () =>
      delivery.hangUp && this.#broken(delivery, position, unavailable('ended its response without an answer'));
    if (isEventStream(headers['content-type'])) return this.#stream(position, ended, delivery);
    return wholeBody(this.resultBytes, (body) => {
      this.events.message(body, delivery);
      if (delivery.hangUp) delivery.settle(unavailable('answered with something other than JSON-RPC', { status }));
    });
  }

  #refused(status: number, body: string, delivery: Delivery): void {
    const { error } = errorIn(body, this.events) ?? {};
    const asAnswer = error && (status === 400 || status === 404) ? { error, status } : statusFailure(status);
    if (!this.#session['mcp-session-id'] || !isUnknownSession(status, error?.value.code, body))
      return delivery.settle(asAnswer);
    if (status === 404) return delivery.settle(sessionLost());
    // A tool that has run might use the same words. Only if a ping is refused too is the session really gone.
    const response = (pingStatus: number) => ({
      ...ignoredBody,
      end: () => delivery.settle(pingStatus === status ? sessionLost() : asAnswer),
    });
    const ping = {
      method: 'POST',
      headers: { ...POST_HEADERS, ...this.#session },
      body: requestText('0', 'ping', '{}').toBuffer(),
    } as const;
    delivery.hangUp = this.client.send(ping, { response, failed: () => delivery.settle(asAnswer) });
  }

  #stream(position: Position, end: () => void, via?: Delivery): BodyReader {
    return eventStream(this.resultBytes, {
      event: ({ id, event = 'message', data }) => {
        position.lastEventId = id ?? position.lastEventId;
        if (event === 'message' && data) this.events.message(data, via);
      },
      retry: (millis) => (position.retryMs = Math.min(Math.max(millis, 50), 30_000)),
      end,
    });
  }

  /** A legacy server may close a response and hand over the rest on a GET. That never repeats the request. */
  #broken(delivery: Delivery, position: Position, failure: Failure): void {
    if (!delivery.hangUp) return;
    if (!this.#established || !position.lastEventId || failure.code === 'TOO_LARGE') return delivery.settle(failure);
    const resume = () => {
      const next: Position = { retryMs: position.retryMs };
      const broken = () => this.#broken(delivery, next, failure);
      delivery.hangUp = this.#get(position, broken, (status, streams) => {
        if (status === 200 && streams) return this.#stream(Object.assign(next, position), broken, delivery);
        throw failure;
      });
    };
    const timer = setTimeout(resume, position.retryMs);
    delivery.hangUp = () => clearTimeout(timer);
  }

  /** Holds the stream that carries a legacy server's own notices, where it offers one. */
  #listen(position: Position, answered?: () => void): void {
    if (this.#closed) return;
    const again = () => {
      const wasOpen = this.#listening;
      this.#listening = false;
      // A server that numbers its events may close the stream on purpose, and sets the pace itself.
      const waitMs = Math.max(position.retryMs, position.lastEventId ? 0 : this.#pace.ended());
      const timer = setTimeout(() => this.#listen(position), waitMs).unref();
      this.#stopListening = () => clearTimeout(timer);
      if (wasOpen) this.events.interrupted();
    };
    this.#stopListening = this.#get(position, again, (status, streams) => {
      answered?.();
      this.#listening = status === 200 && streams;
      if (this.#listening) return this.#stream(position, again);
      return status >= 500 || status === 409 ? { ...ignoredBody, end: again } : ignoredBody;
    });
  }

  #get({ lastEventId }: Position, failed: () => void, read: (status: number, streams: boolean) => BodyReader): HangUp {
    const headers = {
      accept: 'text/event-stream',
      ...this.#session,
      ...(lastEventId && { 'last-event-id': lastEventId }),
    };
    return this.client.send(
      { method: 'GET', headers },
      { response: (status, { 'content-type': type }) => read(status, isEventStream(type)), failed },
    );
  }
}
