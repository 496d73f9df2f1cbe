import { InFlight } from '../../in-flight.ts';
import { EMPTY_OBJECT, Json, type JsonObject } from '../../json/json.ts';
import { TooDeep } from '../../json/outline.ts';
import { Rope, type Text } from '../../json/rope.ts';
import type { Cancellation } from '../../mcp/cancellation.ts';
import {
  errorReply,
  idAtEnds,
  isMessage,
  notificationText,
  type Reply,
  replyOf,
  replyText,
  requestText,
} from '../../mcp/message.ts';
import { errorCodes, metaKeys } from '../../mcp/protocol.ts';
import type { Channel, Delivery, OpenChannel } from '../channel/channel.ts';
import type { Pace } from '../channel/pace.ts';
import type { Observer } from '../exchange.ts';
import { Failure, unavailable } from '../failure.ts';
import type { Mask } from '../mask.ts';

/** How long a response may stay open after its answer. Hanging up at once would cost the connection. */
const LINGER_MS = 1000;
/** How long a server has to take a notification or an answer. */
const DELIVERY_MS = 10_000;
/** A server's requests beyond this many unanswered ones are dropped, since each can hold a connection. */
const MAX_OPEN_REQUESTS = 128;
const SHORTEST_MESSAGE = '{"jsonrpc":"2.0","id":1}'.length;

export interface ConnectionHandlers {
  /** A notification that belongs to no request. */
  notice(method: string, params: Json<JsonObject>): void;
  /** `observer` is that of the call which the server is working on. */
  request(method: string, params: Json<JsonObject>, observer?: Observer): Promise<Reply>;
  interrupted(): void;
  closed(failure: Failure): void;
}

export interface RequestOptions {
  headers?: Record<string, string>;
  traceHeaders?: Record<string, string>;
  observer?: Observer;
  cancellation: Cancellation;
}

interface Pending extends Delivery {
  id: number;
  observer: Observer | undefined;
}

export interface ConnectionOptions {
  mask: Pick<Mask, 'json'>;
  jsonDepth: number;
  pace: Pace;
  /** Several callers use it, so a message that names no request belongs to none of them. */
  shared: boolean;
}

/** JSON-RPC over a channel. Every request gets an id of the gateway's own, so callers' ids never meet. */
export class Connection {
  readonly channel: Channel;
  handlers: ConnectionHandlers | undefined;
  /** Why it closed, once it has. */
  failure: Failure | undefined;
  readonly #pending = new InFlight<Pending>();
  #openRequests = 0;
  #end!: (closing: Promise<void>) => void;
  /** Resolves when nothing of it is left, processes included. */
  readonly ended = new Promise<void>((resolve) => (this.#end = resolve));

  constructor(
    open: OpenChannel,
    readonly options: ConnectionOptions,
  ) {
    this.channel = open({
      message: (text, via) => this.#receive(text, via as Pending | undefined),
      mask: (json) => options.mask.json(json),
      lost: (id, failure) => this.#pending.get(id)?.settle(failure),
      interrupted: () => this.handlers?.interrupted(),
      closed: (failure) => void this.close(failure),
    });
  }

  /** Whether a call is in flight, or parked while its caller answers a question. */
  get busy(): boolean {
    return this.#pending.values().some(({ observer }) => !observer?.standing);
  }

  /** Rejects with a `Failure`. The id is also the request's progress token. */
  request(method: string, params: (id: number) => Text, options: RequestOptions): Promise<Reply> {
    const { headers, traceHeaders, observer, cancellation } = options;
    return new Promise((resolve, reject) => {
      const stopped = this.failure ?? (cancellation.reason as Failure | undefined);
      if (stopped) return reject(stopped.after(false));
      const id = this.#pending.nextKey;
      const settle = (outcome: Reply | Failure | undefined) => {
        if (!this.#pending.delete(id)) return;
        const { hangUp } = pending;
        pending.hangUp = undefined;
        if (outcome instanceof Failure) {
          hangUp?.();
          return reject(outcome.after(pending.sent));
        }
        hangUp?.(LINGER_MS);
        resolve(outcome!);
      };
      const pending: Pending = { id, headers, traceHeaders, observer, sent: false, hangUp: undefined, settle };
      this.#pending.add(pending);
      cancellation.onCancel((reason) => {
        if (!this.#pending.get(id)) return;
        // Over modern HTTP, hanging up is the cancellation.
        const mustTell = pending.sent && method !== 'initialize' && !(headers && pending.hangUp);
        if (mustTell) void this.notify('notifications/cancelled', `{"requestId":${id}}`);
        settle(reason as Failure);
      });
      this.channel.send(requestText(String(id), method, params(id)), pending);
    });
  }

  /** Resolves once the server has taken it, or never will. */
  notify(method: string, params?: string): Promise<void> {
    return this.#send(new Rope(notificationText(method, params)));
  }

  close(failure = unavailable('was disconnected by the gateway')): Promise<void> {
    if (!this.failure) {
      this.failure = failure;
      for (const pending of this.#pending.values()) pending.settle(failure);
      this.#end(this.channel.close());
      this.handlers?.closed(failure);
    }
    return this.ended;
  }

  #send(text: Rope): Promise<void> {
    return new Promise((resolve) => {
      if (this.failure) return resolve();
      const delivery: Delivery = { sent: false, settle: () => resolve(clearTimeout(overdue)) };
      const overdue = setTimeout(() => resolve(delivery.hangUp?.()), DELIVERY_MS).unref();
      this.channel.send(text, delivery);
    });
  }

  #receive(text: string, via: Pending | undefined): boolean {
    const trimmed = text.trim();
    // Failing to parse is slow, and a chunk can hold thousands of short lines.
    if (trimmed.length < SHORTEST_MESSAGE || (trimmed[0] !== '{' && trimmed[0] !== '[')) return false;
    let json: Json;
    try {
      json = Json.parse(this.options.mask.json(trimmed), this.options.jsonDepth);
    } catch (error) {
      if (!(error instanceof TooDeep)) return false;
      const failure = new Failure('TOO_LARGE', `sent a result that is too complex: ${error.message}`);
      (via ?? this.#pending.get(idAtEnds(trimmed.slice(0, 200), trimmed.slice(-200))))?.settle(failure);
      return true;
    }
    return Array.isArray(json.value)
      ? json.items().filter((item) => this.#dispatch(item, via)).length > 0
      : this.#dispatch(json, via);
  }

  /** Any field can hold any JSON, and one that trips its reader must cost no more than its own message. */
  #dispatch(json: Json, via: Pending | undefined): boolean {
    try {
      return this.#route(json, via);
    } catch {
      return false;
    }
  }

  #route(json: Json, via: Pending | undefined): boolean {
    if (!isMessage(json) || json.value.jsonrpc !== '2.0') return false;
    const { id, method } = json.value;
    if (typeof method !== 'string') {
      const pending = id === null ? via : this.#pending.get(Number(id));
      if (pending) this.options.pace.answered(json.text.length);
      pending?.settle(
        replyOf(json) ?? new Failure('INVALID_OUTPUT', 'sent a response with neither a result nor an error'),
      );
      return true;
    }
    const params = json.object('params') ?? EMPTY_OBJECT;
    if (id === undefined) {
      const observer = this.#observerOf(method, params, via);
      if (observer) observer.notify(method, params);
      else this.handlers?.notice(method, params);
    } else if (this.handlers && this.#openRequests < MAX_OPEN_REQUESTS) {
      const answer = this.handlers.request(method, params, via?.observer ?? this.#presumedObserver());
      void this.#answer(json.get('id')!.text, answer);
    }
    return true;
  }

  async #answer(id: string, answer: Promise<Reply>): Promise<void> {
    this.#openRequests++;
    const reply = await answer.catch(() => errorReply(errorCodes.internal, 'The request could not be relayed.'));
    await this.#send(replyText(id, reply));
    this.#openRequests--;
  }

  #observerOf(method: string, params: Json<JsonObject>, via: Pending | undefined): Observer | undefined {
    if (method === 'notifications/progress') return this.#pending.get(Number(params.value.progressToken))?.observer;
    if (method === 'notifications/message' || method === 'notifications/elicitation/complete') {
      return via?.observer ?? this.#presumedObserver();
    }
    const listen = via ?? this.#pending.get(Number(params.get('_meta')?.get(metaKeys.subscriptionId)?.value));
    return listen?.observer?.standing ? listen.observer : undefined;
  }

  /** Outside an HTTP response, a message names no call. Where one caller owns the session, it goes with its latest. */
  #presumedObserver(): Observer | undefined {
    if (this.options.shared) return undefined;
    return this.#pending.values().findLast(({ observer }) => observer && !observer.standing)?.observer;
  }
}
