import { basename, dirname, resolve } from 'node:path';
import { getNodeValue, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { z } from 'zod';
import { readText } from '../files.ts';
import { InvalidFile, UsageError } from '../terminal/failure.ts';

/** ~/.claude.json holds much besides servers. */
const MAX_BYTES = 64 * 1024 * 1024;

const text = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const settings = z.record(z.string(), text.nullable()).nullish();

/** What Claude Desktop, Claude Code, VS Code and Cursor say about one server. */
export const clientServer = z.looseObject({
  command: z.string().trim().optional(),
  args: z.array(text).nullish(),
  env: settings,
  envFile: z.string().optional(),
  cwd: z.string().optional(),
  url: z.string().optional(),
  serverUrl: z.string().optional(),
  headers: settings,
  disabled: z.boolean().optional(),
});
export type ClientServer = z.output<typeof clientServer>;

export interface FoundServer {
  name: string;
  entry: unknown;
  /** The folder that its relative paths and `${workspaceFolder}` mean. */
  workspace: string;
  /** Claude Code lists these beside a project's servers. */
  switchedOff: boolean;
}

const membersOf = (value: unknown): Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value) ? (value as Record<string, unknown>) : {};

function serversIn(holder: unknown, workspace: string): FoundServer[] {
  const { mcpServers, servers, mcp, 'mcp.servers': dotted, disabledMcpServers: off } = membersOf(holder);
  return [mcpServers, servers, membersOf(mcp).servers, dotted]
    .flatMap((section) => Object.entries(membersOf(section)))
    .map(([name, entry]) => ({ name, entry, workspace, switchedOff: Array.isArray(off) && off.includes(name) }));
}

export function parseJson(file: string, source: string): unknown {
  const errors: ParseError[] = [];
  const tree = parseTree(source, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (!error) return tree && getNodeValue(tree);
  const lines = source.slice(0, error.offset).split('\n');
  const cause = printParseErrorCode(error.error).replace(/\B[A-Z]/g, ' $&');
  throw new InvalidFile(file, [
    {
      path: [],
      line: lines.length,
      column: lines.at(-1)!.length + 1,
      message: `This is not JSON: ${cause.toLowerCase()}.`,
      remedy: 'Check the commas, straight double quotes and brackets here, and write a backslash as \\\\.',
    },
  ]);
}

export async function readClientFile(file: string): Promise<FoundServer[]> {
  const root = parseJson(file, await readText(file, MAX_BYTES));
  const folder = dirname(resolve(file));
  const workspace = /^\.(vscode|cursor)$/.test(basename(folder)) ? dirname(folder) : folder;
  const projects = Object.entries(membersOf(membersOf(root).projects));
  const found = [...serversIn(root, workspace), ...projects.flatMap(([path, project]) => serversIn(project, path))];
  if (found.length > 0) return found;
  throw new UsageError(
    'INVALID_FILE',
    `${file} lists no MCP servers.`,
    'Name a file with "mcpServers" or "servers" in it, such as claude_desktop_config.json, .mcp.json or .vscode/mcp.json.',
  );
}
