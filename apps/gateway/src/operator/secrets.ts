import { hash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Bundle, isSealable, secretUsesOf, type ServerConfig, ToolgateError } from '@toolgate/contracts';
import { decodeText, isGarbled } from '@toolgate/contracts/text';
import { openSecret, type SecretContent } from '@toolgate/signing';
import type { GroupKey } from './group-key.ts';

const setHere = (name: string) =>
  `Set TOOLGATE_SECRET_${name} for the gateway, or put the value in a file named ${name} in its secrets folder`;
const missing = (name: string, remedy: string) =>
  new ToolgateError('SECRET_MISSING', `The secret ${name} is not set.`, `${remedy}.`);

/** Reads secrets by name. No other variable or file is reachable from a bundle. */
export class Secrets {
  /** Undefined for one that this gateway's key does not open. */
  #sealed = new Map<string, SecretContent | undefined>();

  constructor(
    private readonly dir: string,
    private readonly key: GroupKey['sealing'],
  ) {}

  async unseal(secrets: Bundle['secrets']): Promise<void> {
    const opened = secrets.map(async ({ name, sealed }) => [name, await openSecret(name, sealed, this.key)] as const);
    this.#sealed = new Map(await Promise.all(opened));
  }

  /** What the operator has set on this machine. It wins over a sealed value. */
  local(name: string): string {
    const file = join(this.dir, name);
    return process.env[`TOOLGATE_SECRET_${name}`] || (existsSync(file) ? decodeText(readFileSync(file)).trim() : '');
  }

  /** Changes when one of these local secrets does, also by a swapped link. Undefined while one cannot be read. */
  versionOf(names: string[]): string | undefined {
    try {
      return hash('sha256', JSON.stringify(names.map((name) => this.local(name))));
    } catch {
      return undefined;
    }
  }

  requireLocal(name: string): string {
    const value = this.local(name);
    if (!value) throw missing(name, setHere(name));
    if (!isGarbled(value)) return value;
    throw new ToolgateError('SECRET_UNREADABLE', `The secret ${name} is not UTF-8 text.`, 'Save it as UTF-8.');
  }

  read(name: string, server: ServerConfig): string {
    return this.local(name) ? this.requireLocal(name) : this.#open(name, server);
  }

  #open(name: string, server: ServerConfig): string {
    const seal = `"toolgate secrets set ${name}"`;
    const sealable = isSealable(server, name);
    if (!sealable || !this.#sealed.has(name))
      throw missing(name, sealable ? `${setHere(name)}, or run ${seal}` : setHere(name));
    const content = this.#sealed.get(name);
    if (!content) {
      throw new ToolgateError(
        'SECRET_UNREADABLE',
        `The secret ${name} is not sealed to this gateway's group key.`,
        `Give every gateway of the group the same group-key.json and restart it; if the key is new, run ${seal} again.`,
      );
    }
    const uses = secretUsesOf(server).filter(({ secret }) => secret === name);
    if (uses.every(({ destination }) => content.destinations.includes(destination))) return content.value;
    throw new ToolgateError(
      'SECRET_BOUND',
      `The secret ${name} is sealed for another destination.`,
      `If this change is meant, run ${seal} again.`,
    );
  }
}
