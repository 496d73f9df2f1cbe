// Usage: http-proxy.js legacy|modern URL
// mcp-proxy's command reaches only stdio servers. This is its library, set up as the command sets it up, over HTTP.
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Server } from '@modelcontextprotocol/server';
import { proxyServer, resolveVersionNegotiation, startHTTPServer, type UpstreamProtocol } from 'mcp-proxy';

const [era, url] = process.argv.slice(2) as [UpstreamProtocol, string];

const client = new Client({ name: 'proxy', version: '1.0.0' }, { versionNegotiation: resolveVersionNegotiation(era) });
await client.connect(new StreamableHTTPClientTransport(new URL(url)));
const serverCapabilities = client.getServerCapabilities()!;

async function createServer(): Promise<Server> {
  const server = new Server({ name: 'proxy', version: '1.0.0' }, { capabilities: serverCapabilities });
  await proxyServer({ client, server, serverCapabilities });
  return server;
}

await startHTTPServer({ createServer, eventStore: false, host: '127.0.0.1', port: 0, modern: era === 'modern' });
