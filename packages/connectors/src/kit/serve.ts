import { once } from 'node:events';
import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';
import { CALL_KEY, type CallTerms, type Greeting, HEALTH_METHOD, type Report, REPORT_KEY } from '../wire.ts';
import { Call } from './call.ts';
import type { Tool } from './tool.ts';
import { Declined, Trouble } from './trouble.ts';

/** What `new Api()` needs. */
export type System = Pick<Greeting, 'address' | 'headers'>;

export type ConnectorServer<Options> = (
  options: Options,
  system: System,
) => {
  tools: Record<string, Tool>;
  /** Throws `Trouble` while the system cannot be used. Admins see it as the server's health. */
  check?(): Promise<void>;
};

/** Takes the first line, and leaves the rest for MCP. */
async function readGreeting(): Promise<Greeting> {
  let read = Buffer.alloc(0);
  while (!read.includes('\n')) {
    const chunk = process.stdin.read() as Buffer | null;
    if (chunk) read = Buffer.concat([read, chunk]);
    else await once(process.stdin, 'readable');
  }
  const end = read.indexOf('\n');
  process.stdin.unshift(read.subarray(end + 1));
  return JSON.parse(read.subarray(0, end).toString()) as Greeting;
}

function troubleOf(error: unknown): Trouble {
  if (error instanceof Trouble) return error;
  if (error instanceof Declined) return new Trouble('unavailable', `was refused: ${error.message.replace(/\.$/, '')}`);
  process.stderr.write(`${(error as Error).stack}\n`);
  return new Trouble(
    'unavailable',
    "got an answer that it does not understand; the gateway's log has more at level info",
  );
}

async function answer(tool: Tool, args: Record<string, unknown>, call: Call) {
  const result = (text: string, trouble?: Report['trouble']) => ({
    content: [{ type: 'text' as const, text }],
    _meta: { [REPORT_KEY]: { objects: [...call.objects], statement: call.statement, trouble } satisfies Report },
  });
  try {
    const structuredContent = tool.output.parse(await tool.run(args, call));
    return { ...result(JSON.stringify(structuredContent)), structuredContent };
  } catch (error) {
    if (error instanceof Declined) return { ...result(error.message), isError: true };
    const { kind, message, retryAfterMs } = troubleOf(error);
    return { ...result(message, { kind, message, retryAfterMs, mayHaveRun: call.writes > 0 }), isError: true };
  }
}

export async function serve(name: string, start: ConnectorServer<never>): Promise<void> {
  const { version, options, address, headers } = await readGreeting();
  const connector = start(options as never, { address, headers });
  process.stdin.on('end', () => process.exit(0));
  serveStdio(() => {
    const server = new McpServer({ name: `toolgate-${name}`, version });
    for (const [toolName, tool] of Object.entries(connector.tools)) {
      const { description, input: inputSchema, output: outputSchema, writes = false } = tool;
      server.registerTool(
        toolName,
        { description, inputSchema, outputSchema, annotations: { readOnlyHint: !writes } },
        (args, { mcpReq }) =>
          answer(tool, args, new Call(toolName, mcpReq._meta?.[CALL_KEY] as CallTerms, mcpReq.signal)),
      );
    }
    server.server.setRequestHandler(HEALTH_METHOD, { params: z.looseObject({}) }, async () => ({
      problem: await connector.check?.().catch((error: unknown) => troubleOf(error).message),
    }));
    return server;
  });
  process.stdin.resume();
}
