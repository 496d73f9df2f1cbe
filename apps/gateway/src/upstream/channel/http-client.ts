import { isLoopback } from '@toolgate/contracts';
import type { IncomingHttpHeaders } from 'node:http';
import { Agent, type Dispatcher, EnvHttpProxyAgent } from 'undici';
import { type Share, SMALL_BYTES, Valve } from '../../memory/valve.ts';
import type { HttpDestination } from '../../operator/destination.ts';
import { Failure, unavailable } from '../failure.ts';
import type { Pace } from './pace.ts';
import type { HangUp } from './channel.ts';

const MAX_REDIRECTS = 3;

/** The other kinds would turn a POST into a GET. */
const isRedirect = (status: number, method: string): boolean =>
  status === 307 || status === 308 || (method === 'GET' && (status === 301 || status === 302));

export interface HttpRequest {
  method: 'GET' | 'POST' | 'DELETE';
  /** The server's own URL unless given. */
  url?: URL;
  headers: Record<string, string>;
  body?: string | Buffer;
}

/** Either method may throw a `Failure`, which hangs up. */
export interface BodyReader {
  /** Returns how many bytes it now holds. */
  data(chunk: Buffer): number;
  end(): void;
}

export interface HttpHandler {
  sending?(): void;
  response(status: number, headers: IncomingHttpHeaders): BodyReader;
  failed(failure: Failure): void;
}

/** Only the code: an error's message can quote the URL, and with it a credential. */
export function networkFailure(error: NodeJS.ErrnoException): Failure {
  const code = error.code ?? (error.cause as NodeJS.ErrnoException | undefined)?.code ?? 'network error';
  if (/INVALID_ARG|NOT_SUPPORTED/.test(code))
    return unavailable('cannot be sent one of its headers; remove those that govern the HTTP connection');
  if (/CERT|SIGNATURE|ISSUER/.test(code))
    return unavailable(`failed the certificate check (${code}); see tls in its config`);
  return unavailable(/SOCKET|ECONNRESET|EPIPE/.test(code) ? 'closed the connection' : `cannot be reached (${code})`);
}

/** Goes through the machine's proxy, except to this machine. */
export function dispatcherFor({ protocol, hostname }: URL, options: Agent.Options): Dispatcher {
  const local = protocol === 'http:' && isLoopback(hostname);
  const proxied = !local && Object.keys(process.env).some((name) => /^https?_proxy$/i.test(name));
  return proxied ? new EnvHttpProxyAgent({ ...options, proxyTunnel: false }) : new Agent(options);
}

export type HttpSender = Pick<HttpClient, 'url' | 'send'>;

/** Connections to one server, under its own credentials and nobody else's. */
export class HttpClient {
  url: URL;
  readonly #dispatcher: Dispatcher;

  constructor(
    private readonly destination: HttpDestination,
    private readonly results: Share,
    private readonly pace: Pace,
  ) {
    this.url = new URL(destination.url);
    // Calls have their own deadline, and streams may stay quiet for hours.
    this.#dispatcher = dispatcherFor(this.url, { connect: destination.tls, headersTimeout: 0, bodyTimeout: 0 });
  }

  /** The handler hears nothing after the hang-up. */
  send(request: HttpRequest, handler: HttpHandler): HangUp {
    let controller: Dispatcher.DispatchController | undefined;
    let hungUp: Error | undefined;
    let valve: Valve | undefined;
    let grace: NodeJS.Timeout | undefined;
    let open = true;
    const release = () => {
      open = false;
      // A timer that is left keeps the whole call in memory.
      clearTimeout(grace);
      valve?.release();
    };
    const hangUp = () => {
      release();
      hungUp ??= new Error('hung up');
      controller?.abort(hungUp);
    };
    const guarded = (step: () => void) => {
      try {
        if (!hungUp) step();
      } catch (error) {
        handler.failed(error instanceof Failure ? error : unavailable('sent a response that cannot be read'));
        hangUp();
      }
    };
    const attempt = (url: URL, redirects: number): void => {
      let reader: BodyReader | undefined;
      let length: unknown;
      const { method, body } = request;
      const headers = { ...this.destination.headers, ...request.headers };
      open = true;
      this.#dispatcher.dispatch(
        { origin: url.origin, path: url.pathname + url.search, method, headers, body },
        {
          onRequestStart(started) {
            controller = started;
            if (hungUp) started.abort(hungUp);
            else handler.sending?.();
          },
          onResponseStart: (_, status, responseHeaders) =>
            guarded(() => {
              if (status < 200) return;
              if (!isRedirect(status, method)) {
                length = responseHeaders['content-length'];
                reader = handler.response(status, responseHeaders);
                return;
              }
              const target = this.#redirectTarget(url, String(responseHeaders.location), redirects);
              if (status === 308 && !request.url) this.url = target;
              reader = { data: () => 0, end: () => attempt(target, redirects + 1) };
            }),
          onResponseData: (flow, chunk) =>
            guarded(() => {
              this.pace.begin();
              const held = reader?.data(chunk) ?? 0;
              if (held > SMALL_BYTES) valve ??= new Valve(this.results, flow, length);
              if (hungUp) return;
              valve?.holding(held);
              this.pace.end(chunk.length, flow, valve);
            }),
          onResponseEnd() {
            release();
            guarded(() => reader?.end());
          },
          // A request that cannot be built fails before `send` has returned, when its sender is not yet listening.
          onResponseError(_, error) {
            release();
            queueMicrotask(() => hungUp ?? handler.failed(networkFailure(error)));
          },
        },
      );
    };
    attempt(request.url ?? this.url, 0);
    return (graceMs) => {
      if (graceMs === undefined) hangUp();
      else if (open) grace = setTimeout(hangUp, graceMs).unref();
    };
  }

  close(): Promise<void> {
    return this.#dispatcher.destroy();
  }

  /** A credential never follows a redirect to another origin, and neither do a caller's arguments. */
  #redirectTarget(from: URL, location: string, redirects: number): URL {
    const target = new URL(location, from);
    if (target.origin === from.origin && redirects < MAX_REDIRECTS) return target;
    const where = target.origin === from.origin ? 'in a loop' : 'to another origin';
    throw unavailable(`redirects ${where}; set its url to the final address`, { mayHaveRun: false });
  }
}
