import { join } from 'node:path';
import type { PersonFacts } from '@toolgate/contracts';
import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import { readState, writeState } from '../operator/state-file.ts';
import type { Link } from '../sync/link.ts';

const MAX_SUBJECTS = 50_000;
const REFUSED_MS = 5000;
const SAVE_DELAY_MS = 100;

interface Subject {
  person: PersonFacts;
  /** By the control plane's clock. */
  resolvedAt: number;
}

/** Who the identity provider's subjects are. The control plane says so once, and again after that person changes. */
export class Subjects {
  readonly #file: string;
  readonly #known = new LRUCache<string, Subject>({ maxSize: MAX_SUBJECTS, sizeCalculation: () => 1 });
  /** Holds requests under way, and for a moment the refusals, so that a refused person cannot flood the link. */
  readonly #asked = new LRUCache<string, Promise<Subject | undefined>>({ max: 1000, ttl: REFUSED_MS });
  #saving: NodeJS.Timeout | undefined;

  constructor(
    dataDir: string,
    private readonly link: Link,
    private readonly log: Logger,
  ) {
    this.#file = join(dataDir, 'subjects.json');
    for (const [name, subject] of readState<[string, Subject][]>(this.#file) ?? []) this.#known.set(name, subject);
  }

  /** Undefined for someone who is disabled or has no role. Rejects if the control plane cannot be asked. */
  async resolve(issuer: string, sub: string, account: string | undefined, token: string): Promise<Subject | undefined> {
    const bySub = `${issuer} ${sub}`;
    const name = (account ?? sub) === sub ? bySub : `${bySub} ${account}`;
    const known = this.#current(name);
    if (known) return known;
    if (!this.#asked.has(name)) this.#asked.set(name, this.#ask(name, token));
    // What 0.1.0 remembered has no account, so it serves only while the control plane cannot be asked.
    return this.#asked.get(name)?.catch((error: unknown) => this.#current(bySub) ?? Promise.reject(error));
  }

  /** Writes what is unsaved. What cannot be written is only asked for again after a restart. */
  save(): void {
    if (!this.#saving) return;
    clearTimeout(this.#saving);
    this.#saving = undefined;
    try {
      writeState(this.#file, [...this.#known.rentries()]);
    } catch (error) {
      this.log.warn({ err: error }, `Cannot write ${this.#file}`);
    }
  }

  #current(name: string): Subject | undefined {
    const known = this.#known.get(name);
    return known && !this.link.isUserRevoked(known.person.id, known.resolvedAt) ? known : undefined;
  }

  async #ask(name: string, token: string): Promise<Subject | undefined> {
    const { person, resolvedAt } = await this.link.people.resolveSubject(token).catch((error: unknown) => {
      this.#asked.delete(name);
      throw error;
    });
    const subject = person ? { person, resolvedAt } : undefined;
    this.#known.set(name, subject);
    if (subject) this.#asked.delete(name);
    this.#saving ??= setTimeout(() => this.save(), SAVE_DELAY_MS).unref();
    return subject;
  }
}
