import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { ApiError } from './api-error.ts';
import type { FailureFragment } from './generated/operations.ts';
import { Listing, type Page } from './listing.ts';
import { retrying, type RetryOptions } from './retry.ts';

export interface ClientOptions extends RetryOptions {
  /** The control plane, with or without `/graphql`. */
  url: string;
  /** A personal key, or the operator key. Without one, a browser acts as whoever is signed in. */
  key?: string;
  /** Sent with each request. */
  headers?: Record<string, string>;
  /** For each attempt at a request. 60 s by default. */
  timeoutMs?: number;
  /** In a session: gets the proof that a sensitive action asks for. The action is then sent again. */
  stepUp?: (purpose: string) => Promise<string>;
}

/** The text of an operation. The other part exists only for the type checker. */
export type Operation<Data, Variables> = string & { readonly types?: (variables: Variables) => Data };

interface Answer<Data> {
  data?: Data | null;
  errors?: { message: string; extensions?: { code?: string; remedy?: string; purpose?: string } }[];
}

export const PAGE_SIZE = 1000;
/** How often a subscription's server gives a sign of life. */
const PING_MS = 12_000;
/** Node's fetch gives up by itself after five minutes. */
const PATIENT_MS = 295_000;
const CHECK_URL = 'Check that the control plane is running, and that the URL is the one that it printed.';
const CHECK_CERTIFICATE =
  "Check the certificate's names and dates. For a private authority, set NODE_EXTRA_CA_CERTS to its PEM file.";

function endpointOf(url: string): URL {
  const endpoint = URL.canParse(url) ? new URL(url) : undefined;
  if (!endpoint || !/^https?:$/.test(endpoint.protocol) || endpoint.username || endpoint.password) {
    const remedy = 'Write it in full and without a password, such as http://127.0.0.1:4000.';
    throw new ApiError({ code: 'INVALID_INPUT', message: "The control plane's URL is not valid.", remedy });
  }
  endpoint.pathname = `${endpoint.pathname.replace(/\/+$/, '').replace(/\/graphql$/, '')}/graphql`;
  return endpoint;
}

const isAnswer = (answer: Answer<unknown>) => answer.data || answer.errors?.[0]?.message;

const either = (...signals: (AbortSignal | undefined)[]) => AbortSignal.any(signals.filter((signal) => !!signal));

function dataOf<Data>({ data, errors: [error] = [] }: Answer<Data>): Data {
  if (!error) return data!;
  const { code = 'INTERNAL', remedy = 'Try again.', purpose } = error.extensions ?? {};
  throw new ApiError({ code, message: error.message, remedy, purpose });
}

export class Transport {
  private readonly endpoint: URL;
  private readonly timeoutMs: number;
  private readonly stepUp: ClientOptions['stepUp'];
  private readonly retry: RetryOptions;
  // Truly private, so that printing a client does not print its key.
  readonly #headers: Record<string, string>;
  readonly #options: ClientOptions;

  constructor(options: ClientOptions) {
    const { url, key, headers, timeoutMs = 60_000, stepUp, ...retry } = options;
    this.#options = options;
    this.endpoint = endpointOf(url);
    this.timeoutMs = timeoutMs;
    this.stepUp = stepUp;
    this.retry = retry;
    this.#headers = { ...headers, 'content-type': 'application/json' };
    if (key === undefined) return;
    this.#headers.authorization = `Bearer ${key.trim()}`;
    // fetch would refuse it too, but with the key in its message.
    if (!/^[!-~]+$/.test(key.trim())) {
      const message = 'The key is empty, or holds a character that no key has.';
      throw new ApiError({ code: 'UNAUTHENTICATED', message, remedy: 'Copy it again, whole and on its own.' });
    }
  }

  /** For work that grows with a tenant's data and ends its keys, so that a second attempt could only mislead. */
  patiently(): Transport {
    return new Transport({ timeoutMs: PATIENT_MS, ...this.#options, retries: 0 });
  }

  request<Data, Variables>(
    query: Operation<Data, Variables>,
    variables: NoInfer<Variables>,
    proof?: string,
  ): Promise<Data> {
    return retrying(this.retry, (key, heard) => {
      const headers = { 'idempotency-key': key, ...(proof && { 'toolgate-step-up': proof }) };
      return this.post<Answer<Data>>(this.endpoint, { query, variables }, isAnswer, { headers, heard }).then(dataOf);
    });
  }

  /** Ends quietly when `signal` fires. */
  async *subscribe<Data, Variables>(
    query: Operation<Data, Variables>,
    variables: NoInfer<Variables>,
    signal?: AbortSignal,
  ): AsyncGenerator<Data> {
    const hangUp = new AbortController();
    const left = either(signal, this.retry.signal);
    const inTime = <Result>(step: Promise<Result>, limitMs: number) => {
      const timer = setTimeout(() => hangUp.abort(), limitMs);
      return step.finally(() => clearTimeout(timer));
    };
    try {
      const url = new URL('graphql/stream', this.endpoint);
      const response = await inTime(this.send(url, { query, variables }, either(hangUp.signal, left)), this.timeoutMs);
      if (!response.headers.get('content-type')?.startsWith('text/event-stream'))
        return dataOf(await inTime(this.read<Answer<void>>(response, isAnswer), this.timeoutMs));

      const messages: EventSourceMessage[] = [];
      const parser = createParser({ onEvent: (message) => messages.push(message) });
      const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
      for (;;) {
        const { done, value } = await inTime(reader.read(), PING_MS + this.timeoutMs);
        if (done) throw new Error('the stream was cut off');
        parser.feed(value);
        for (const { event, data } of messages.splice(0)) {
          if (event === 'complete') return;
          yield dataOf(JSON.parse(data) as Answer<Data>);
        }
      }
    } catch (cause) {
      if (!left.aborted) throw this.failureOf(cause, hangUp.signal);
    } finally {
      hangUp.abort();
    }
  }

  /** For a mutation whose field has the alias `result`. */
  async mutate<Ok, Variables>(
    mutation: Operation<{ result: { ok: Ok | null; error: FailureFragment | null } }, Variables>,
    variables: NoInfer<Variables>,
  ): Promise<Ok> {
    const { ok, error } = (await this.steppingUp(mutation)(variables)).result;
    if (error) throw new ApiError(error);
    return ok!;
  }

  /** For a query whose field has the alias `page`. */
  list<Node, Variables>(
    query: Operation<{ page: Page<Node> }, Variables>,
    filter?: Omit<NoInfer<Variables>, 'first' | 'after'>,
    first = PAGE_SIZE,
  ): Listing<Node> {
    const send = this.steppingUp(query);
    return new Listing(
      async (after, most) => (await send({ ...filter, first: Math.min(first, most), after } as Variables)).page,
    );
  }

  /** For the plain JSON routes beside the API, such as `auth/sign-in`. They are never retried. */
  async call<Result extends object>(path: string, body: object = {}): Promise<Result> {
    const answer = await this.post<Result | FailureFragment>(
      new URL(path, this.endpoint),
      body,
      (each, ok) => ok || 'remedy' in each,
    );
    if ('remedy' in answer) throw new ApiError(answer);
    return answer;
  }

  /** Keeps the proof, so that the pages of one listing share it. */
  private steppingUp<Data, Variables>(operation: Operation<Data, Variables>) {
    let proof: string | undefined;
    return (variables: Variables) =>
      this.request(operation, variables, proof).catch(async (error: ApiError) => {
        if (!error.purpose || !this.stepUp) throw error;
        proof = await this.stepUp(error.purpose);
        return this.request(operation, variables, proof);
      });
  }

  private async post<Body>(
    url: URL,
    sent: object,
    isOurs: (answer: Body, ok: boolean) => unknown,
    { headers, heard }: { headers?: Record<string, string>; heard?: (response: Response) => void } = {},
  ): Promise<Body> {
    const timeout = AbortSignal.timeout(this.timeoutMs);
    const { signal } = this.retry;
    const coming = this.send(url, sent, signal ? either(timeout, signal) : timeout, headers);
    try {
      const response = await coming;
      heard?.(response);
      return await this.read(response, isOurs);
    } catch (cause) {
      signal?.throwIfAborted();
      throw this.failureOf(cause, timeout);
    }
  }

  private send(url: URL, sent: object, signal: AbortSignal, more?: Record<string, string>): Promise<Response> {
    const body = JSON.stringify(sent);
    const headers = { ...more, ...this.#headers };
    return fetch(url, { method: 'POST', headers, body, signal, redirect: 'manual' });
  }

  private async read<Body>(response: Response, isOurs: (answer: Body, ok: boolean) => unknown): Promise<Body> {
    try {
      const answer = (await response.json()) as Body | null;
      if (answer && typeof answer === 'object' && isOurs(answer, response.ok)) return answer;
    } catch (cause) {
      if (!(cause instanceof SyntaxError)) throw cause;
    }
    const message = `${this.endpoint.origin} answered with HTTP ${response.status}, and not as a Toolgate control plane does.`;
    throw new ApiError({ code: 'BAD_RESPONSE', message, remedy: CHECK_URL });
  }

  private failureOf(cause: unknown, timeout: AbortSignal): ApiError {
    if (cause instanceof ApiError) return cause;
    const { origin } = this.endpoint;
    if (timeout.aborted) {
      const message = `The control plane at ${origin} did not answer within ${this.timeoutMs} ms.`;
      return new ApiError({ code: 'TIMEOUT', message, remedy: 'Check whether it took effect before you try again.' });
    }
    const detail = ((cause as Error).cause ?? cause) as Error & { code?: string };
    const message = `Cannot reach the control plane at ${origin}: ${detail.message || detail.code}.`;
    const remedy = /CERT|SIGNATURE|ISSUER/.test(detail.code ?? '') ? CHECK_CERTIFICATE : CHECK_URL;
    return new ApiError({ code: 'UNREACHABLE', message, remedy }, { cause });
  }
}
