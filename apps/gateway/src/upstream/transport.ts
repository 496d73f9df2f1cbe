import type { Logger } from 'pino';
import type { Share } from '../memory/valve.ts';
import type { Destination } from '../operator/destination.ts';
import type { RefusedConnection } from '../sandbox/terms.ts';
import type { Channel, OpenChannel } from './channel/channel.ts';
import { HttpClient, type HttpSender } from './channel/http-client.ts';
import { HttpSseChannel } from './channel/http-sse.ts';
import { Pace } from './channel/pace.ts';
import { StdioChannel } from './channel/stdio.ts';
import { StreamableHttpChannel } from './channel/streamable-http.ts';
import type { CredentialSource } from './credentials/credential-source.ts';
import { SignedInClient } from './credentials/signed-in-client.ts';
import { unavailable } from './failure.ts';
import { Mask } from './mask.ts';
import { Connection } from './session/connection.ts';

const MAX_LOG_LINES_PER_SECOND = 100;

/** Makes the connections to one server, and ends all of them when it closes. */
export class Transport {
  /** For text that goes to logs and health reports. */
  readonly logMask: Mask;
  readonly #mask: Mask;
  readonly #http: HttpClient | undefined;
  readonly #pace: Pace;
  readonly #connections = new Set<Connection>();
  #closed = false;
  #logged = { second: 0, lines: 0 };

  constructor(
    readonly destination: Destination,
    private readonly limits: { results: Share; jsonDepth: number },
    private readonly log: Logger,
    private readonly refused: (destination: string, cause: RefusedConnection['cause']) => void,
  ) {
    this.#mask = new Mask(destination.credentials);
    this.logMask = new Mask([...destination.credentials, ...destination.settings]);
    this.#pace = new Pace(limits.results.budget.mostForOne);
    this.#http = destination.kind === 'http' ? new HttpClient(destination, limits.results, this.#pace) : undefined;
  }

  connect({ shared, credential }: { shared: boolean; credential?: CredentialSource }, httpSse = false): Connection {
    if (this.#closed) throw unavailable('was disconnected by the gateway');
    const http = credential ? new SignedInClient(this.#http!, credential) : this.#http;
    const mask = credential ? { json: (text: string) => this.#mask.json(credential.mask.json(text)) } : this.#mask;
    const open: OpenChannel = (events) => this.#channel(events, http, httpSse);
    const connection = new Connection(open, { mask, jsonDepth: this.limits.jsonDepth, shared, pace: this.#pace });
    this.#connections.add(connection);
    void connection.ended.then(() => this.#connections.delete(connection));
    return connection;
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#connections].map((connection) => connection.close()));
    await this.#http?.close();
  }

  #channel(events: Parameters<OpenChannel>[0], http: HttpSender | undefined, httpSse: boolean): Channel {
    const { destination } = this;
    const { results } = this.limits;
    if (destination.kind === 'command') {
      return new StdioChannel(
        destination,
        {
          results,
          pace: this.#pace,
          log: (stream, line) => this.#logOutput(stream, line),
          refused: ({ host, port, cause }) => this.refused(`${this.#mask.text(host)}:${port}`, cause),
        },
        events,
      );
    }
    return new (httpSse ? HttpSseChannel : StreamableHttpChannel)(http!, results.limit, events);
  }

  #logOutput(stream: string, line: string): void {
    const second = Math.floor(performance.now() / 1000);
    if (second !== this.#logged.second) this.#logged = { second, lines: 0 };
    if (!line.trim() || ++this.#logged.lines > MAX_LOG_LINES_PER_SECOND) return;
    this.log.info({ stream, line: this.logMask.text(line.slice(0, 20_000)).slice(0, 2000) }, 'Server output');
  }
}
