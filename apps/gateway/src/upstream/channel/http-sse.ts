import type { Rope } from '../../json/rope.ts';
import { sessionLost, unavailable } from '../failure.ts';
import { eventStream, ignoredBody, isEventStream, statusFailure } from './bodies.ts';
import type { Channel, ChannelEvents, Delivery } from './channel.ts';
import type { HttpSender } from './http-client.ts';

/** The transport of 2024-11-05: one stream carries every reply, and names the address that takes messages. */
export class HttpSseChannel implements Channel {
  readonly kind = 'http-sse';
  readonly #hangUp: () => void;
  #endpoint: URL | undefined;
  #early: [Rope, Delivery][] = [];

  constructor(
    private readonly client: HttpSender,
    resultBytes: number,
    events: ChannelEvents,
  ) {
    const stream = eventStream(resultBytes, {
      event: ({ event = 'message', data }) => {
        if (event === 'endpoint') this.#open(new URL(data, client.url));
        else if (event === 'message') events.message(data);
      },
      end: () => events.closed(unavailable('closed the connection')),
    });
    this.#hangUp = client.send(
      { method: 'GET', headers: { accept: 'text/event-stream' } },
      {
        response(status, headers) {
          if (status === 200 && isEventStream(headers['content-type'])) return stream;
          throw unavailable(`does not speak MCP at this address (HTTP ${status}); check its url`);
        },
        failed: (failure) => events.closed(failure),
      },
    );
  }

  send(text: Rope, delivery: Delivery): void {
    if (!this.#endpoint) return void this.#early.push([text, delivery]);
    const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
    delivery.hangUp = this.client.send(
      { method: 'POST', url: this.#endpoint, headers: { ...headers, ...delivery.traceHeaders }, body: text.toBuffer() },
      {
        sending: () => (delivery.sent = true),
        response(status) {
          if (status === 404) delivery.settle(sessionLost());
          else if (status >= 300) delivery.settle(statusFailure(status));
          else if (delivery.id === undefined) delivery.settle(undefined);
          return ignoredBody;
        },
        failed: (failure) => delivery.settle(failure),
      },
    );
  }

  async close(): Promise<void> {
    this.#hangUp();
  }

  #open(endpoint: URL): void {
    if (endpoint.origin !== this.client.url.origin) throw unavailable('names an endpoint at another origin');
    this.#endpoint = endpoint;
    for (const [text, delivery] of this.#early.splice(0)) this.send(text, delivery);
  }
}
