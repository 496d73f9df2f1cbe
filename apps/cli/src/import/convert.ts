import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { unescape } from 'node:querystring';
import { type ConfigDocument, isLoaderVariable, type TextOrSecret } from '@toolgate/contracts';
import { parse as parseEnv } from 'dotenv';
import { split } from 'shlex';
import { readText } from '../files.ts';
import type { ClientServer } from './client-file.ts';
import { holdsCredential, isCredential, isNamedCredential, urlHoldsCredential } from './credentials.ts';
import { fillIn, hasPlaceholder, soleName } from './placeholders.ts';
import type { Secrets } from './secrets.ts';

export type ServerDocument = NonNullable<ConfigDocument['servers']>[string];

const MAX_ENV_FILE_BYTES = 1024 * 1024;

/** Turns one client's entry into a server of toolgate.yaml, with its credentials as secrets. */
export class Conversion {
  constructor(
    private readonly alias: string,
    private readonly workspace: string,
    private readonly secrets: Secrets,
  ) {}

  #fill = (text: string) => fillIn(text, this.workspace);

  #secret = (label: string, value: string) => this.secrets.add(this.alias, soleName(value) ?? label, value);

  #setting = (label: string, value: string, confidential: boolean): TextOrSecret =>
    confidential || hasPlaceholder(value) ? this.#secret(label, value) : value;

  #pairs = (given: ClientServer['env']) =>
    Object.entries(given ?? {}).flatMap(([name, value]) =>
      value === null ? [] : [[name, this.#fill(value)] as const],
    );

  #settings(pairs: (readonly [string, string])[]): Record<string, TextOrSecret> | undefined {
    const settings = pairs.map(
      ([name, value]) => [name, this.#setting(name, value, isCredential(name, value))] as const,
    );
    return settings.length > 0 ? Object.fromEntries(settings) : undefined;
  }

  http(address: string, given: ClientServer['headers']): ServerDocument {
    const [, scheme = '', login, rest] = /^(\w+:\/\/)?(?:([^/?#]*)@)?(.*)$/s.exec(this.#fill(address).trim())!;
    const url = scheme + rest;
    const headers = this.#pairs(given);
    const authorization = headers.find(([name]) => name.toLowerCase() === 'authorization');
    const token = /^Bearer +(.+)$/is.exec(authorization?.[1] ?? '')?.[1];
    const [, username, password] = /^((?:\$\{.*?\}|[^:])*):?(.*)$/s.exec(login ?? '')!.map((part) => unescape(part));

    let auth: ServerDocument['auth'];
    if (token) {
      auth = { bearer: this.#secret('token', token) };
    } else if (username && password && !authorization) {
      const user = this.#setting('user', username, isCredential('user', username));
      auth = { basic: { username: user, password: this.#secret('password', password) } };
    } else if (login && !authorization) {
      headers.push([
        'Authorization',
        `Basic ${hasPlaceholder(login) ? `(${login}: in base64)` : btoa(`${username}:${password}`)}`,
      ]);
    }
    return {
      url: this.#setting('url', url, urlHoldsCredential(url)),
      auth,
      headers: this.#settings(headers.filter((header) => !token || header !== authorization)),
    };
  }

  async stdio(program: string, { args, env, envFile, cwd }: ClientServer): Promise<ServerDocument> {
    const file = envFile && resolve(this.workspace, this.#fill(envFile));
    // Node 20's own parser joins a line of spaces, or an indented comment, to the next variable's name.
    const fromFile = file ? parseEnv(await readText(file, MAX_ENV_FILE_BYTES)) : {};
    const variables = this.#pairs({ ...fromFile, ...env });

    // Cursor takes a whole command line as `command`.
    const line = this.#fill(program);
    const isWholeLine = !args?.length && !existsSync(resolve(this.workspace, line)) && !/^[A-Za-z]:\\/.test(line);
    const words = [...(isWholeLine ? split(program) : [program]), ...(args ?? [])].map(this.#fill);
    const folder = resolve(this.workspace, this.#fill(cwd ?? '.'));
    const isNearby = (word: string) => /^\.\.?$|^[^-/].*[./]/.test(word) && existsSync(resolve(folder, word));
    const command = words.map((word, at) =>
      isNearby(word) ? resolve(folder, word) : this.#argument(word, words[at - 1]),
    );

    // Under `env` a config cannot set these. In the command line, the operator sees and allows them.
    const loaders = variables.filter(([name, value]) => isLoaderVariable(name) && soleName(value) !== name);
    if (loaders.length > 0)
      command.unshift('env', ...loaders.map(([name, value]) => this.#argument(`${name}=${value}`)));
    if (cwd) command.unshift('sh', '-c', 'cd "$0" && exec "$@"', folder);
    return { command, env: this.#settings(variables.filter(([name]) => !isLoaderVariable(name))) };
  }

  #argument(word: string, previous = ''): TextOrSecret {
    const flag = /^--?[\w-]+$/.test(previous) && !word.startsWith('-') ? previous : undefined;
    const label = /^-*([A-Za-z][A-Za-z_-]*)(=|: )/.exec(word)?.[1] ?? flag?.match(/[\w-]{4,}/)?.[0] ?? 'argument';
    const isLogin = /^(-u|--user)$/.test(previous) && /\D.*:./.test(word);
    return this.#setting(label, word, isLogin || holdsCredential(word) || isNamedCredential(flag ?? '', word));
  }
}
