import { hash, randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Outcome } from '@toolgate/contracts';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { DELIVERED, type Wire } from '../format.ts';
import { jsonOf, outcomeOf } from '../http.ts';

const POLL_MS = 250;
/** As long as Splunk's own clients wait before they take a batch for lost, which is many attempts. */
const PATIENCE_MS = 300_000;

const reply = z.object({ acks: z.record(z.string(), z.boolean()) });

/** A batch that Splunk has queued, and has yet to index. */
interface Receipt {
  ackId: number;
  count: number;
  digest: string;
  /** Only the indexer that gave the id knows it, and a load balancer finds that one again by its cookies. */
  cookies: string[];
}

/** By address and token. A token with indexer acknowledgement needs a channel, and the others ignore it. */
const channels = new LRUCache<string, string>({ max: 1000, memoMethod: () => randomUUID() });
/** Only a channel's latest: an indexer that restarts gives the same ids again. */
const receipts = new LRUCache<string, Receipt>({ max: 1000, ttl: PATIENCE_MS });

const digestOf = (texts: string[]) => hash('sha256', texts.join('\n'));

/** Splunk's indexer acknowledgement. With it on, a 200 says only that the events are queued. */
export class Channel {
  readonly #id: string;

  constructor(
    private readonly eventsUrl: string,
    private readonly token: string,
    private readonly wire: Wire,
  ) {
    this.#id = channels.memo(digestOf([eventsUrl, token]));
  }

  send(records: string[]): Promise<Response> {
    receipts.delete(this.#id);
    return this.#post('event', records.join('\n'));
  }

  /** Waits for the records that `response` answered. */
  confirm(records: string[], ackId: number, response: Response): Promise<Outcome[]> {
    const cookies = response.headers.getSetCookie().map((cookie) => cookie.split(';', 1)[0]!);
    const receipt = { ackId, count: records.length, digest: digestOf(records), cookies };
    receipts.set(this.#id, receipt);
    return this.#outcomesOf(receipt);
  }

  /** Waits on, if an earlier attempt sent the first of these records. Splunk would index a repeat as well. */
  resume(records: string[]): Promise<Outcome[]> | undefined {
    const receipt = receipts.get(this.#id);
    const isSame = receipt && receipt.digest === digestOf(records.slice(0, receipt.count));
    return isSame ? this.#outcomesOf(receipt) : undefined;
  }

  async #outcomesOf(receipt: Receipt): Promise<Outcome[]> {
    return Array<Outcome>(receipt.count).fill(await this.#untilIndexed(receipt));
  }

  async #untilIndexed({ ackId, cookies }: Receipt): Promise<Outcome> {
    while (!this.wire.signal.aborted) {
      const response = await this.#post('ack', JSON.stringify({ acks: [ackId] }), cookies);
      const isIndexed = reply.safeParse(await jsonOf(response)).data?.acks[ackId];
      if (isIndexed || !response.ok) receipts.delete(this.#id);
      if (!response.ok) return outcomeOf(response, 'retry', 'to a request for acknowledgement');
      if (isIndexed) return DELIVERED;
      await sleep(POLL_MS);
    }
    return { kind: 'retry', problem: 'It has not yet confirmed that the events are indexed.' };
  }

  #post(path: string, body: string, cookies: string[] = []): Promise<Response> {
    return this.wire.post(new URL(path, this.eventsUrl).href, body, {
      authorization: `Splunk ${this.token}`,
      'x-splunk-request-channel': this.#id,
      ...(cookies.length > 0 && { cookie: cookies.join('; ') }),
    });
  }
}
