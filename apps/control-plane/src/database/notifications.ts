import { EventEmitter } from 'node:events';
import { messageOf } from '@toolgate/contracts';
import pg from 'pg';
import type { Logger } from 'pino';
import { connectionTo } from './connection.ts';
import type { Transaction } from './tenant-context.ts';

const CHANNEL = 'toolgate';
const CHECK_EVERY_MS = 500;

/** Wakes waiters on every replica when a transaction commits. A wake-up carries no data: it means "look again". */
export class Notifications {
  private readonly topics = new EventEmitter().setMaxListeners(0);
  private client?: pg.Client;
  private checking = Promise.resolve();
  private timer?: NodeJS.Timeout;
  private stopped = false;

  constructor(
    private readonly url: string,
    private readonly log: Logger,
  ) {}

  static async listen(url: string, log: Logger): Promise<Notifications> {
    const notifications = new Notifications(url, log);
    await notifications.keepListening();
    return notifications;
  }

  async publish(tx: Transaction, topic: string): Promise<void> {
    await tx.rows('SELECT pg_notify($1, $2)', [CHANNEL, topic]);
  }

  /** Returns the function that ends the subscription. */
  subscribe(topic: string, wake: () => void): () => void {
    this.topics.on(topic, wake);
    return () => this.topics.off(topic, wake);
  }

  async stop(): Promise<void> {
    this.stopped = true;
    clearTimeout(this.timer);
    await this.checking;
    await this.client?.end();
  }

  // A connection that died silently would lose revocations, so it is asked for a sign of life.
  private async keepListening(): Promise<void> {
    try {
      await (this.client ? this.client.query('SELECT') : this.connect());
    } catch (error) {
      if (this.client) this.log.warn(`Lost the database; reconnecting: ${messageOf(error)}`);
      void this.client?.end();
      this.client = undefined;
    }
    if (this.stopped) return;
    this.timer = setTimeout(() => void (this.checking = this.keepListening()), CHECK_EVERY_MS);
  }

  private async connect(): Promise<void> {
    const client = new pg.Client({ ...connectionTo(this.url), connectionTimeoutMillis: 3000, query_timeout: 3000 });
    client.on('error', () => undefined); // The next check fails too, and reports it.
    client.on('notification', ({ payload }) => this.topics.emit(payload!));
    await client.connect();
    this.client = client;
    await client.query(`LISTEN ${CHANNEL}`);
    // Anything may have changed while nobody listened.
    for (const topic of this.topics.eventNames()) this.topics.emit(topic);
  }
}
