import type { IncomingMessage, ServerResponse } from 'node:http';
import { isLoopback } from '@toolgate/contracts';
import type { GatewaySettings } from '../settings.ts';

const withoutPort = (host: string): string => host.replace(/:\d+$/, '');

/** Stops a web page from reaching the gateway through a visitor's browser, such as by DNS rebinding. */
export class OriginGuard {
  readonly #hosts: string[];
  readonly #origins: string[];
  /** A gateway open to its network cannot know its names unless it is told them. */
  readonly #anyHost: boolean;

  constructor({ host, publicHosts, publicUrls, allowOrigins }: GatewaySettings) {
    this.#hosts = [...publicHosts.map((name) => name.toLowerCase()), ...publicUrls.map((url) => new URL(url).host)];
    this.#origins = allowOrigins.map((origin) => origin.toLowerCase().replace(/\/$/, ''));
    this.#anyHost = !isLoopback(host) && publicHosts.length === 0;
  }

  /** Why the request is refused, if it is. Adds CORS headers for an origin that the operator has allowed. */
  check({ headers: { host = '', origin }, headers }: IncomingMessage, response: ServerResponse): string | undefined {
    const local = isLoopback(withoutPort(host));
    if (
      !local &&
      !this.#anyHost &&
      ![host, withoutPort(host)].some((name) => this.#hosts.includes(name.toLowerCase()))
    ) {
      return 'This Host is not allowed. Start the gateway with --public-host to accept it.';
    }
    if (origin === undefined) return undefined;
    if (!this.#origins.includes(origin)) {
      return local && isLoopback(withoutPort(origin.replace(/^https?:\/\//, '')))
        ? undefined
        : 'This Origin is not allowed. Start the gateway with --allow-origin to accept it.';
    }
    response.setHeader('access-control-allow-origin', origin);
    response.setHeader('access-control-allow-methods', 'GET, POST, DELETE');
    response.setHeader('access-control-allow-headers', headers['access-control-request-headers'] ?? 'authorization');
    response.setHeader('access-control-expose-headers', 'Mcp-Session-Id, WWW-Authenticate');
    response.setHeader('vary', 'Origin');
    return undefined;
  }
}
