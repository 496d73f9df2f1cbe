import { isLoopback, messageOf, syncFailure, syncPaths, ToolgateError } from '@toolgate/contracts';
import { Agent, type Dispatcher, EnvHttpProxyAgent, request } from 'undici';
import type { z } from 'zod';

export const AIR_GAPPED = 'This gateway is air-gapped, and syncs only by files.';

const TIMEOUT_MS = 30_000;
const AGENT_OPTIONS = { maxResponseSize: 256 * 1024 * 1024, connectTimeout: 5_000 };

/** Bundles are signed, but audit events, people's tokens and the enrolment secret would cross the network in the clear. */
export function requireTls(address: string | undefined): void {
  const url = address && new URL(address);
  if (!url || url.protocol === 'https:' || isLoopback(url.hostname)) return;
  throw new ToolgateError(
    'PLAIN_HTTP',
    `The control plane at ${url.origin} uses plain HTTP, which a gateway accepts only on loopback.`,
    'Serve it over HTTPS, with --tls-cert and --tls-key or behind a proxy, and with an https --public-url. Then make a new token, or give --control-plane-url.',
  );
}

/** The control plane itself said no. Repeating the request helps only if `temporary`. */
export class Refused extends ToolgateError {
  readonly temporary: boolean;

  constructor(
    readonly status: number,
    { code, message, remedy }: z.output<typeof syncFailure>,
  ) {
    super(code, message, remedy);
    this.temporary = status === 408 || status === 429 || status >= 500;
  }
}

export interface Request<Answer extends z.ZodType> {
  body: Buffer | object;
  answer: Answer;
  bearer?: string;
  timeoutMs?: number;
  signal?: AbortSignal;
}

/** Every connection to the control plane is opened here, through the machine's proxy unless it is on this machine. */
export class ControlPlaneClient {
  private readonly dispatcher: Dispatcher;

  constructor(
    readonly url: string,
    private readonly airGapped = false,
  ) {
    this.dispatcher = isLoopback(new URL(url).hostname)
      ? new Agent(AGENT_OPTIONS)
      : new EnvHttpProxyAgent(AGENT_OPTIONS);
  }

  async post<Answer extends z.ZodType>(
    path: keyof typeof syncPaths,
    { body, answer, bearer, timeoutMs = TIMEOUT_MS, signal }: Request<Answer>,
  ): Promise<z.output<Answer>> {
    if (this.airGapped)
      throw new ToolgateError('CONTROL_PLANE_UNAVAILABLE', AIR_GAPPED, 'This needs a connected gateway.');
    const isBatch = Buffer.isBuffer(body);
    try {
      const response = await request(this.url.replace(/\/+$/, '') + syncPaths[path], {
        dispatcher: this.dispatcher,
        method: 'POST',
        headers: {
          'content-type': isBatch ? 'application/x-ndjson' : 'application/json',
          authorization: bearer && `Bearer ${bearer}`,
        },
        body: isBatch ? body : JSON.stringify(body),
        headersTimeout: timeoutMs,
        bodyTimeout: TIMEOUT_MS,
        signal,
      });
      const json: unknown = await response.body.json().catch(() => undefined);
      const accepted = response.statusCode === 200 ? answer.safeParse(json) : undefined;
      if (accepted?.success) return accepted.data;
      const failure = syncFailure.safeParse(json);
      if (failure.success) throw new Refused(response.statusCode, failure.data);
      throw new Error(`its answer (HTTP ${response.statusCode}) is not a control plane's`);
    } catch (cause) {
      if (cause instanceof Refused) throw cause;
      throw new ToolgateError(
        'CONTROL_PLANE_UNAVAILABLE',
        `The control plane at ${this.url} cannot be reached: ${messageOf(cause) || (cause as NodeJS.ErrnoException).code}`,
        'Check that it is running and that this machine can reach it, through HTTPS_PROXY if need be. NODE_EXTRA_CA_CERTS names a private authority.',
        { cause },
      );
    }
  }

  close(): Promise<void> {
    return this.dispatcher.destroy();
  }
}
