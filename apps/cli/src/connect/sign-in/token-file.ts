import { hash } from 'node:crypto';
import { mkdir, readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { takeLock } from '@toolgate/files';
import writeFileAtomic from 'write-file-atomic';
import { settingsFile } from '../../login.ts';

export interface SavedTokens {
  /** The only server that the refresh token is ever sent to. */
  issuer: string;
  clientId: string;
  accessToken: string;
  refreshToken: string;
}

/** One endpoint's tokens, shared by every bridge that this user runs for it. */
export class TokenFile {
  readonly #path: string;

  constructor(url: URL, clientId = '') {
    this.#path = settingsFile('sign-ins', `${hash('sha256', `${url.href} ${clientId}`).slice(0, 32)}.json`);
  }

  async read(): Promise<SavedTokens | undefined> {
    try {
      return JSON.parse(await readFile(this.#path, 'utf8')) as SavedTokens;
    } catch {
      return undefined;
    }
  }

  /** One bridge at a time: a refresh token that is used twice ends the sign-in, and one browser tab is enough. */
  async update(change: (saved: SavedTokens | undefined) => Promise<SavedTokens>): Promise<SavedTokens> {
    await mkdir(dirname(this.#path), { recursive: true, mode: 0o700 });
    let release;
    // The bridge that holds it gives up on a sign-in that takes too long.
    while (!release) release = await takeLock(`${this.#path}.lock`, { staleMs: 5000 });
    try {
      const tokens = await change(await this.read());
      await writeFileAtomic(this.#path, JSON.stringify(tokens), { mode: 0o600 });
      return tokens;
    } finally {
      await release();
    }
  }
}
