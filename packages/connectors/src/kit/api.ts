import { setTimeout as sleep } from 'node:timers/promises';
import { isLoopback } from '@toolgate/values';
import { Agent, type Dispatcher, EnvHttpProxyAgent, request } from 'undici';
import type { Call } from './call.ts';
import { parseExactly } from './exact-json.ts';
import type { System } from './serve.ts';
import { Declined, Trouble } from './trouble.ts';

const MAX_RESPONSE_BYTES = 8 * 1024 * 1024;
const MAX_ATTEMPTS = 3;
const MAX_WAIT_MS = 10_000;
const FIRST_WAIT_MS = 250;
const passingStatuses = [429, 502, 503, 504];
/** With these, no request has left. */
const unsentCodes = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$|CERT|SIGNATURE|ISSUER/;

export interface ApiRequest {
  /** GET for a read, and POST for a write or with a body. */
  method?: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  query?: Record<string, string | number | boolean | undefined>;
  headers?: Record<string, string>;
  /** Sent as JSON. */
  body?: unknown;
}

export interface ApiOptions {
  headers?: Record<string, string>;
  /** The system's own words in the JSON of an error. */
  // oxlint-disable-next-line typescript/no-explicit-any -- each system has its own shape, and a wrong guess is caught
  errorOf?(body: any): string | undefined;
  /** Completes "The account needs …", for HTTP 403. */
  rights?: string;
  timeoutMs?: number;
}

interface Answer {
  status: number;
  text: string;
  retryAfterMs: number | undefined;
}

/** For a path: path`/issue/${key}` keeps each value inside its own segment. */
export function path(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  if (values.some((value) => /^\.{0,2}$/.test(String(value))))
    throw new Declined('An id cannot be empty or only dots.');
  return String.raw({ raw: parts }, ...values.map((value) => encodeURIComponent(String(value).toWellFormed())));
}

function waitOf(retryAfter: unknown): number | undefined {
  if (typeof retryAfter !== 'string') return undefined;
  const millis = /^\d+(\.\d+)?$/.test(retryAfter)
    ? Math.ceil(Number(retryAfter) * 1000)
    : Date.parse(retryAfter) - Date.now();
  return Number.isNaN(millis) ? undefined : Math.max(millis, 0);
}

/** A JSON API at one origin. It follows no redirect, and its errors hold neither a header nor a query. */
export class Api {
  readonly #base: URL;
  readonly #dispatcher: Dispatcher;

  constructor(
    private readonly system: System,
    private readonly options: ApiOptions = {},
  ) {
    this.#base = new URL(system.address);
    const local = this.#base.protocol === 'http:' && isLoopback(this.#base.hostname);
    const limits = { maxResponseSize: MAX_RESPONSE_BYTES };
    this.#dispatcher = local ? new Agent(limits) : new EnvHttpProxyAgent({ ...limits, proxyTunnel: false });
  }

  /** For what changes nothing, whatever its method. `target` is a path under the address, or a link that the system gave. */
  async read<Body>(call: Call, target: string, sent: ApiRequest = {}): Promise<Body> {
    const url = this.#urlOf(target, sent);
    for (let attempt = 1, waited = 0; ; attempt++) {
      const answer = await this.#send(call, url, { method: sent.body === undefined ? 'GET' : 'POST', ...sent });
      const wait = answer.retryAfterMs ?? FIRST_WAIT_MS * 2 ** (attempt - 1);
      const repeats =
        passingStatuses.includes(answer.status) && attempt < MAX_ATTEMPTS && (waited += wait) <= MAX_WAIT_MS;
      if (!repeats) return this.#bodyOf(answer) as Body;
      await sleep(wait, undefined, { signal: call.signal }).catch(() => undefined);
    }
  }

  /** Sent once, whatever happens. */
  async write<Body>(call: Call, target: string, sent: ApiRequest = {}): Promise<Body> {
    const url = this.#urlOf(target, sent);
    call.writes++;
    const answer = await this.#send(call, url, { method: 'POST', ...sent }, () => call.writes--);
    if (answer.status >= 400 && answer.status < 500 && answer.status !== 408) call.writes--;
    return this.#bodyOf(answer) as Body;
  }

  #urlOf(target: string, { query = {} }: ApiRequest): URL {
    const { origin, pathname } = this.#base;
    const url = new URL(/^https?:/i.test(target) ? target : origin + pathname.replace(/\/$/, '') + target);
    // The credential would travel with it.
    if (url.origin !== origin) throw new Trouble('unavailable', `was sent on to ${url.origin}, and stays at ${origin}`);
    // Not URLSearchParams: OData takes "+" for a plus, and wants its "$" as it is.
    const pairs = Object.entries(query).flatMap(([key, value]) =>
      value === undefined ? [] : `${key}=${encodeURIComponent(String(value).toWellFormed())}`,
    );
    if (pairs.length > 0) url.search = [url.search.slice(1), ...pairs].filter(Boolean).join('&');
    return url;
  }

  async #send(call: Call, url: URL, { method, headers, body }: ApiRequest, unsent?: () => void): Promise<Answer> {
    const { timeoutMs = 20_000 } = this.options;
    const overdue = new AbortController();
    const timer = setTimeout(() => overdue.abort(), timeoutMs);
    try {
      const response = await request(url, {
        method,
        headers: {
          accept: 'application/json',
          ...(body !== undefined && { 'content-type': 'application/json' }),
          ...this.options.headers,
          ...headers,
          ...this.system.headers,
          ...call.terms.headers,
        },
        body: JSON.stringify(body),
        dispatcher: this.#dispatcher,
        signal: AbortSignal.any([call.signal, overdue.signal]),
      });
      const retryAfterMs = waitOf(response.headers['retry-after']);
      return { status: response.statusCode, text: await response.body.text(), retryAfterMs };
    } catch (error) {
      const code = String((error as NodeJS.ErrnoException).code ?? 'network error');
      if (unsentCodes.test(code)) unsent?.();
      if (overdue.signal.aborted) throw new Trouble('timeout', `got no answer from ${url.host} within ${timeoutMs} ms`);
      if (code === 'UND_ERR_RES_EXCEEDED_MAX_SIZE') {
        throw new Trouble('too_large', `got more than ${MAX_RESPONSE_BYTES} bytes from ${url.host}. Ask for less`);
      }
      throw new Trouble('unavailable', `cannot reach ${url.host} (${code})`);
    } finally {
      clearTimeout(timer);
    }
  }

  #bodyOf({ status, text, retryAfterMs }: Answer): unknown {
    const { host } = this.#base;
    if (status === 401) {
      const cause = 'It may have expired or been revoked';
      throw new Trouble('unauthorized', `has a credential that ${host} does not accept (HTTP 401). ${cause}`);
    }
    if (status === 403 && this.options.rights) {
      const remedy = `A right is missing: the account needs ${this.options.rights}.`;
      throw new Declined(`${remedy} ${host} answered HTTP 403${this.#reasonIn(text)}`, status);
    }
    if (status === 429) throw new Trouble('throttled', `is being throttled by ${host}`, retryAfterMs);
    if (status >= 500) throw new Trouble('unavailable', `got HTTP ${status} from ${host}`, retryAfterMs);
    if (status >= 400) throw new Declined(`${host} answered HTTP ${status}${this.#reasonIn(text)}`, status);
    if (status >= 300)
      throw new Trouble('unavailable', `was redirected by ${host} (HTTP ${status}). Check its address`);
    try {
      return text.trim() ? parseExactly(text) : undefined;
    } catch {
      throw new Trouble('unavailable', `got something else than JSON from ${host}. Check its address`);
    }
  }

  #reasonIn(text: string): string {
    try {
      const reason = this.options.errorOf?.(JSON.parse(text));
      return reason ? `: ${reason.slice(0, 1000)}` : '.';
    } catch {
      return '.';
    }
  }
}
