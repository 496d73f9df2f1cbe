import { randomUUID } from 'node:crypto';
import { chunksOf, messageOf, ToolgateError } from '@toolgate/contracts';
import { redisTlsOf } from '@toolgate/serving';
import { Redis } from 'ioredis';
import type { Logger } from 'pino';
import { Trouble } from '../../sync/trouble.ts';
import { pause } from '../../sync/waiting.ts';
import type { GroupTerms } from '../group-state.ts';
import { Loans } from './loans.ts';
import { LAPSE_MS, scripts } from './scripts.ts';

const TIMEOUT_MS = 500;
const BEAT_MS = 200;
const ENTRIES_PER_COMMAND = 500;

type Script = keyof typeof scripts;
type Beat = [members: string[], absent: number, lost: number, loans: [key: string, serial: number, ms: number][]];
/** A field of a hash under the group's prefix, and how long it counts. */
export type Entry = [key: string, field: string, value: number, ms: number];

export interface MembershipOptions {
  url: string;
  dataDir: string;
  identity: { tenantId: string; group: string; gatewayId: string };
  terms(): GroupTerms;
  /** What this gateway has counted and marked since that monotonic time. */
  entriesSince(time: number): Entry[];
  changed(): void;
  log: Logger;
}

/** This gateway's seat among those that share one Redis. Any failure gives it up, until Redis has been told what it missed. */
export class Membership {
  readonly loans: Loans;
  present = false;
  readonly #redis: Redis;
  readonly #trouble: Trouble;
  readonly #stopping = new AbortController();
  #running: Promise<void> | undefined;
  #epoch = '';
  #caughtUpIn = '';
  /** Redis has everything from before this monotonic time. */
  #toldUntil = -Infinity;
  #lastBeatAt = -Infinity;
  #members: string[] = [];
  #doubt: string | null = null;
  #connectionError: unknown;

  constructor(private readonly options: MembershipOptions) {
    this.loans = new Loans(options.dataDir);
    this.#trouble = new Trouble(options.log, 'Sharing limits through Redis');
    this.#redis = new Redis(options.url, {
      ...redisTlsOf(options.url),
      lazyConnect: true,
      enableAutoPipelining: true,
      // A command that waited for a connection would act on a call that has long been decided.
      enableOfflineQueue: false,
      autoResendUnfulfilledCommands: false,
      maxRetriesPerRequest: 0,
      commandTimeout: TIMEOUT_MS,
      connectTimeout: LAPSE_MS,
      socketTimeout: LAPSE_MS,
      disconnectTimeout: 0,
      retryStrategy: () => BEAT_MS,
    }).on('error', (error) => (this.#connectionError = error));
    for (const [name, lua] of Object.entries(scripts)) this.#redis.defineCommand(name, { lua, numberOfKeys: 1 });
  }

  get problem(): string | null {
    return this.present ? this.#doubt : this.#trouble.message;
  }

  /** Resolves after the first attempt, whether or not Redis is there. */
  async start(): Promise<void> {
    await this.#redis.connect().catch(() => undefined);
    await this.#attend();
    this.#running = this.#keepAttending();
  }

  /** Undefined if the seat is not held, or is lost in the attempt. */
  async ask<Reply>(script: Script, input: unknown): Promise<{ reply: Reply } | undefined> {
    if (!this.present) return undefined;
    try {
      return { reply: await this.#run<Reply>(script, input) };
    } catch (error) {
      this.#lose(error);
      return undefined;
    }
  }

  /** Resolves once the others either count this gateway as absent or have been told what they missed. */
  async noticed(): Promise<void> {
    const { signal } = this.#stopping;
    while (!this.present && !signal.aborted && performance.now() < this.#lastBeatAt + LAPSE_MS + TIMEOUT_MS)
      await pause(BEAT_MS / 4, signal);
  }

  async close(): Promise<void> {
    this.#stopping.abort();
    await this.#running;
    await this.ask('leave', {});
    this.present = false;
    this.#redis.disconnect();
    this.loans.close();
  }

  async #keepAttending(): Promise<void> {
    const { signal } = this.#stopping;
    for (await pause(BEAT_MS, signal); !signal.aborted; await pause(BEAT_MS, signal)) await this.#attend();
  }

  async #attend(): Promise<void> {
    const [wasPresent, problem] = [this.present, this.problem];
    try {
      await (this.present ? this.#beat() : this.#join());
    } catch (error) {
      this.#lose(error);
    }
    if (this.present !== wasPresent || this.problem !== problem) this.options.changed();
  }

  async #join(): Promise<void> {
    this.#epoch = await this.#run<string>('join', { newEpoch: randomUUID(), members: this.#members });
    if (this.#epoch !== this.#caughtUpIn) {
      this.#toldUntil = -Infinity;
      this.loans.startOver();
    }
    const began = performance.now();
    for (const entries of this.#inCommands(this.#toldUntil)) await this.#run('catchUp', entries);
    [this.#caughtUpIn, this.#toldUntil] = [this.#epoch, began];
    // Commands run in order, so every call from here on is judged after what was served meanwhile.
    const rest = this.#inCommands(began).map((entries) => this.#run('catchUp', entries));
    this.present = true;
    await Promise.all(rest);
    await this.#beat();
    if (this.present) this.#trouble.clear();
  }

  /** News is confirmed at once, because a call on another gateway may be waiting for that. */
  async #beat(): Promise<void> {
    while (this.present) {
      const sentAt = (this.#lastBeatAt = performance.now());
      const { untrustedFor, replicas } = this.options.terms();
      const [members, absent, lost, loans] = await this.#run<Beat>('beat', { known: this.loans.known, untrustedFor });
      if (this.present) this.#toldUntil = sentAt;
      this.#members = members;
      this.#doubt = replicas > 1 ? doubtOf(absent, lost) : null;
      for (const loan of loans) this.loans.note(...loan);
      if (loans.length === 0) return;
    }
  }

  #lose(error: unknown): void {
    const cause = this.#redis.status === 'ready' ? error : (this.#connectionError ?? 'the connection was closed');
    const wasPresent = this.present;
    this.present = false;
    this.#trouble.set(
      new ToolgateError(
        'REDIS_UNAVAILABLE',
        `Redis cannot be used: ${messageOf(cause) || (cause as NodeJS.ErrnoException).code}`,
        'Check REDIS_URL and the server. Until then, this gateway takes its share of each rate limit.',
      ),
    );
    if (wasPresent) this.options.changed();
  }

  #inCommands(since: number): Entry[][] {
    return chunksOf(this.options.entriesSince(since), ENTRIES_PER_COMMAND);
  }

  #run<Reply>(script: Script, input: unknown): Promise<Reply> {
    const { tenantId, group, gatewayId } = this.options.identity;
    const commands = this.#redis as unknown as Record<Script, (...args: unknown[]) => Promise<Reply>>;
    const { replicas } = this.options.terms();
    return commands[script](
      `toolgate:{${tenantId}:${group}}:`,
      gatewayId,
      this.#epoch,
      replicas,
      JSON.stringify(input),
    );
  }
}

function doubtOf(absent: number, lost: number): string | null {
  const effect = 'so every caller counts as having read untrusted data';
  if (absent > 0)
    return `Redis has not heard from ${absent} of the group's gateways, ${effect} until each is back or replaced.`;
  return lost ? `Redis has lost its data, ${effect} until untrustedFor has passed.` : null;
}
