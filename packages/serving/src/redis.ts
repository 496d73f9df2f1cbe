import { isIP } from 'node:net';
import { urlToHttpOptions } from 'node:url';

/** Options for ioredis, which by itself names no host in the handshake. A server behind a shared address needs that. */
export function redisTlsOf(url: string): { tls?: { servername?: string } } {
  const { protocol, hostname } = URL.canParse(url) ? urlToHttpOptions(new URL(url)) : {};
  if (protocol !== 'rediss:') return {};
  return { tls: hostname && !isIP(hostname) ? { servername: hostname } : {} };
}
