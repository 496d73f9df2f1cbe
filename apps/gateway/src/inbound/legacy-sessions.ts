import { randomBytes } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Abilities } from '../mcp/abilities.ts';
import type { Mac } from '../operator/group-key.ts';
import type { Listener } from './listeners.ts';
import type { Request } from './request.ts';

const MAX_REMEMBERED = 10_000;
const IDLE_MS = 30 * 60_000;

type Terms = [id: string, openedAt: number, version: string, abilities: Abilities];

export interface LegacySession {
  /** Names it in the audit log. The token that the caller holds is longer. */
  id: string;
  token: string;
  owner: string;
  openedAt: number;
  version: string;
  abilities: Abilities;
  logLevel?: string;
  /** By URI, the function that ends each. */
  subscriptions?: Map<string, () => void>;
  stream?: Listener;
}

const ownerOf = ({ identity, scope }: Request): string => `${identity.caller.id} ${scope ?? ''}`;

function release({ subscriptions, stream }: LegacySession): void {
  for (const unsubscribe of subscriptions?.values() ?? []) unsubscribe();
  subscriptions?.clear();
  stream?.end();
}

/**
 * A session's terms are sealed into its token, so it survives a restart and works on any replica with the group's key.
 * Memory holds only what can be lost: an idle session is forgotten, and rebuilt if its caller returns.
 */
export class LegacySessions {
  readonly #streaming = new Map<string, LegacySession>();
  readonly #remembered = new LRUCache<string, LegacySession>({
    max: MAX_REMEMBERED,
    ttl: IDLE_MS,
    ttlResolution: 1000,
    updateAgeOnGet: true,
    dispose: (session) => session.stream ?? release(session),
  });
  // Under `max`, it would take room for all its entries at the start.
  readonly #ended = new LRUCache<string, true>({ maxSize: 5 * MAX_REMEMBERED, sizeCalculation: () => 1 });

  constructor(
    private readonly mac: Mac,
    private readonly lifetimeMs: number,
    private readonly now: () => number,
  ) {
    setInterval(() => this.#remembered.purgeStale(), 60_000).unref();
  }

  open(request: Request, version: string, abilities: Abilities): string {
    const terms: Terms = [randomBytes(16).toString('base64url'), Math.round(this.now()), version, abilities];
    return this.mac.seal(terms, ownerOf(request));
  }

  /** Undefined for a token that is made up, another caller's, ended or expired. */
  find(request: Request, token: string): LegacySession | undefined {
    const owner = ownerOf(request);
    const session = this.#streaming.get(token) ?? this.#remembered.get(token) ?? this.#rebuild(token, owner);
    if (session?.owner !== owner) return undefined;
    if (this.now() - session.openedAt < this.lifetimeMs) return session;
    this.end(session);
    return undefined;
  }

  /** A session has one stream; a new one replaces it. While it is open, the session is not forgotten. */
  attach(session: LegacySession, stream: Listener): void {
    session.stream?.end();
    session.stream = stream;
    this.#streaming.set(session.token, session);
  }

  detach(session: LegacySession, stream: Listener): void {
    if (session.stream !== stream) return;
    if (this.#streaming.delete(session.token)) this.#remembered.set(session.token, session);
    session.stream = undefined;
  }

  end(session: LegacySession): void {
    this.#ended.set(session.id, true);
    this.#streaming.delete(session.token);
    this.#remembered.delete(session.token);
    release(session);
  }

  #rebuild(token: string, owner: string): LegacySession | undefined {
    const terms = this.mac.unseal<Terms>(token, owner);
    if (!terms || this.#ended.has(terms[0])) return undefined;
    const [id, openedAt, version, abilities] = terms;
    const session = { id, token, owner, openedAt, version, abilities };
    this.#remembered.set(token, session);
    return session;
  }
}
