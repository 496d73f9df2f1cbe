import { setTimeout as sleep } from 'node:timers/promises';
import type { ServerHealth } from '@toolgate/contracts';
import { type Abilities, grantedBy } from '../mcp/abilities.ts';
import { errorReply, resultReply } from '../mcp/message.ts';
import { changeNotices, errorCodes, type ListedKind } from '../mcp/protocol.ts';
import { problemOf } from './connector/report.ts';
import type { View } from './discovery/definition.ts';
import { findNeeds } from './discovery/needs.ts';
import type { Failure } from './failure.ts';
import { housekeepingMs, type ServerContext, slotBasics, surveyAs } from './server-context.ts';
import { offers, type ServerFacts, type Session, type SessionEvents, withDeadline } from './session/session.ts';
import { Slot } from './slot.ts';
import type { WatchedSession } from './watched-session.ts';

/** How long a starting gateway waits for a server that says nothing. */
const FIRST_ANSWER_MS = { unknown: 6000, pinned: 2000 };
const QUICK_OPENING_MS = 5000;
const CONNECTOR_CHECK_MS = { ailing: 10_000, well: 60_000 };

/** No person stands behind the gateway's own sessions. */
const ask: SessionEvents['ask'] = async (method) =>
  method === 'roots/list'
    ? resultReply('{"roots":[]}')
    : errorReply(errorCodes.methodNotFound, 'No caller is attached.');

/** The gateway's own session with a server. It discovers what the server offers, and knows its health. */
export class Monitor {
  readonly slot: Slot;
  health: ServerHealth;
  facts: ServerFacts | undefined;
  /** The server's definitions are in force, or it has been found unreachable. */
  readonly settled: Promise<void>;
  #answered = false;
  #wake: (() => void) | undefined;
  #stopped = false;
  #attempts = 0;
  #lastSeen: string | undefined;

  constructor(
    private readonly server: ServerContext,
    hasPins: boolean,
    private readonly hooks: { changed(): void; recovered(): void },
  ) {
    const { alias, config, catalog, audience, credentials } = server;
    const { service, people } = credentials;
    // The resources that one person sees are their own business.
    const kinds: ListedKind[] = ['tool', 'prompt', 'template', ...(people && !service ? [] : (['resource'] as const))];
    this.health = { server: alias, state: 'connecting', problem: null, protocolVersion: null, serverVersion: null };
    this.slot = new Slot(server.dialer, {
      // A shared session declares nothing: a legacy server's question could not be matched to a caller.
      ...slotBasics(server, kinds, config.shared ? 0 : grantedBy(config)),
      openingMs: () => this.#openingMs(),
      shared: true,
      credential: () => service ?? people?.borrow(),
      ask,
      absorb: (view, previous, version) => {
        this.#answered = true;
        if (previous) this.#askAgain();
        return previous ? catalog.merge(view, previous, true, version) : catalog.replace(view, version);
      },
      notice: (method, params) =>
        method === changeNotices.resources.method && audience.notify(alias, undefined, method, params),
      lost: (failure) => this.#lost(failure),
    });
    const silence = sleep(FIRST_ANSWER_MS[hasPins ? 'pinned' : 'unknown'], undefined, { ref: false });
    this.settled = new Promise((settle) => {
      void this.#run(settle);
      void silence.then(() => this.#answered || settle(this.#silent()));
    });
  }

  /** Looks at the server now, such as after a call has failed. */
  check(): void {
    void this.slot.current?.refresh();
    if (this.server.config.connector && !this.health.problem) this.#wake?.();
  }

  /** Takes what the server told a newer session. If that is news, the gateway's own session has outlived an update. */
  compare(facts: ServerFacts): void {
    const { current } = this.slot;
    if (!current) return;
    const [seen, own] = [facts, current.session.facts].map((each) =>
      JSON.stringify([each?.serverVersion, each?.instructions]),
    );
    // Once for each piece of news, since replicas that disagree would otherwise keep it reconnecting.
    if (seen === own || seen === this.#lastSeen) return;
    this.#lastSeen = seen;
    this.slot.retire(current);
  }

  /** Runs `work` in a short session under the gateway's own credential, which meets the server as a new caller would. */
  async visit<T>(abilities: Abilities, work: (session: Session) => Promise<T>): Promise<T> {
    const ignore = () => undefined;
    const events = { ask, notice: ignore, interrupted: ignore, closed: ignore };
    const session = await withDeadline(housekeepingMs(this.server), (cancellation) =>
      this.server.dialer.open({ abilities, shared: true, credential: this.slot.credential, events, cancellation }),
    );
    return work(session).finally(() => void session.connection.close());
  }

  /** A caller got through, so a wait before the next attempt is pointless. */
  hurry(): void {
    if (this.health.state === 'healthy') return;
    this.slot.backoff.succeeded();
    this.#wake?.();
  }

  /** Tries at once. Resolves when what the server lists is in force, or the attempt has failed. */
  async discover(): Promise<void> {
    if (!(await this.slot.open().catch(() => undefined))) return;
    this.#wake?.();
    await this.server.catalog.reported;
  }

  stop(): void {
    this.#stopped = true;
    this.slot.close();
    this.#wake?.();
  }

  async #run(settle: () => void): Promise<void> {
    while (!this.#stopped) {
      const watched = await this.slot.open().catch(() => undefined);
      if (watched) {
        await this.#connected(watched);
        await this.server.catalog.reported;
      }
      settle();
      if (watched && this.slot.current === watched) await this.#until(this.#nextLook(watched));
      await this.#until(sleep(this.slot.backoff.remainingMs + 1, undefined, { ref: false }));
    }
  }

  /** A URL that has swallowed one request is soon asked again. Every third attempt gives a slow one its full time. */
  #openingMs(): number {
    return !this.server.config.url || ++this.#attempts % 3 === 0 ? housekeepingMs(this.server) : QUICK_OPENING_MS;
  }

  /** A connector can be well while the system behind it is not, so it is asked again and again. */
  #nextLook({ session }: WatchedSession): Promise<unknown> {
    if (!this.server.config.connector) return session.connection.ended;
    return sleep(CONNECTOR_CHECK_MS[this.health.problem ? 'ailing' : 'well'], undefined, { ref: false });
  }

  #until(event: Promise<unknown>): Promise<void> {
    return new Promise((resolve) => void event.then((this.#wake = () => resolve())));
  }

  async #connected({ session, view }: WatchedSession): Promise<void> {
    const { config, catalog } = this.server;
    const { protocolVersion, serverVersion } = (this.facts = session.facts);
    const problem = config.connector ? await problemOf(session) : undefined;
    if (!problem) this.hooks.recovered();
    this.#report({
      state: 'healthy',
      problem: null,
      protocolVersion,
      serverVersion,
      ...(problem && this.#ailing(problem)),
    });
    // Only a server whose list can change registers tools after seeing a client's capabilities.
    if (config.shared || session.era === 'modern' || !offers(session.facts, 'tools', 'listChanged')) return;
    catalog.needs = await findNeeds(view!, grantedBy(config), (abilities) => this.#viewAs(abilities)).catch(
      () => catalog.needs,
    );
    this.hooks.changed();
  }

  #viewAs(abilities: Abilities): Promise<View> {
    return this.visit(abilities, (session) => surveyAs(this.server, session, ['tool'], abilities));
  }

  /** Modern HTTP has no session that an update would end, and no caller opens a new one. */
  #askAgain(): void {
    if (this.server.transport.destination.kind !== 'http' || this.slot.current?.session.era !== 'modern') return;
    this.visit(0, async ({ facts }) => this.compare(facts)).catch(() => undefined);
  }

  #lost(failure: Failure): void {
    // A server that has only forgotten the session is as healthy as the next attempt shows.
    if (failure.code === 'CREDENTIAL_REQUIRED')
      this.#report({ state: 'waiting', problem: `The server ${failure.message}.` });
    else if (!failure.details?.sessionLost) this.#unreachable(failure.message, failure.details?.advice);
    this.#wake?.();
  }

  #silent(): void {
    if (this.health.state === 'connecting') this.#unreachable('has not answered yet; its tools join when it does');
  }

  #unreachable(cause: string, advice = ''): void {
    this.#report(this.#ailing(cause, advice));
  }

  #ailing(cause: string, advice = ''): Partial<ServerHealth> {
    return {
      state: 'unreachable',
      problem: this.server.transport.logMask.text(`The server ${cause}. ${advice}`.trim()),
    };
  }

  #report(change: Partial<ServerHealth>): void {
    const health = { ...this.health, ...change };
    if (this.#stopped || JSON.stringify(health) === JSON.stringify(this.health)) return;
    this.health = health;
    if (health.problem) this.server.log.warn(health.problem);
    else this.server.log.info({ protocolVersion: health.protocolVersion }, 'Connected to the server');
    this.hooks.changed();
  }
}
