import { cutAlias, exposedName } from '@toolgate/contracts';
import { matches } from './pattern.ts';

/** A tool answers to its listed name and to its full one, so that shortening a name never frees it from a rule. */
export const namesOf = (server: string, name: string): string[] => [
  ...new Set([`${server}__${name}`, exposedName(server, name)]),
];

/** Tells whether a pattern in a rule could name a tool of one of these servers. */
export function couldNameToolOf(aliases: string[]): (pattern: string) => boolean {
  const starts = new Set(aliases.flatMap((alias) => [`${alias}__`, `${cutAlias(alias)}__`]));
  return (pattern) => {
    const [prefix = ''] = pattern.split('*', 1);
    for (let at = prefix.indexOf('__'); at >= 0; at = prefix.indexOf('__', at + 1)) {
      if (starts.has(prefix.slice(0, at + 2))) return true;
    }
    return prefix !== pattern && [...starts].some((start) => start.startsWith(prefix));
  };
}

/** Finds the tools that a pattern names, without trying every one against an exact name. */
export class ToolIndex<Tool extends { server: string; name: string }> {
  readonly #byName = new Map<string, Tool>();
  readonly #byPattern = new Map<string, Tool[]>();
  readonly #servers = new Set<string>();

  constructor(tools: Tool[]) {
    for (const tool of tools) {
      this.#servers.add(tool.server);
      for (const name of namesOf(tool.server, tool.name)) this.#byName.set(name, tool);
    }
  }

  hasServer(server: string): boolean {
    return this.#servers.has(server);
  }

  matching(pattern: string): Tool[] {
    if (!pattern.includes('*')) return this.#byName.has(pattern) ? [this.#byName.get(pattern)!] : [];
    if (!this.#byPattern.has(pattern)) {
      const found = new Set<Tool>();
      for (const [name, tool] of this.#byName) if (matches(pattern, name)) found.add(tool);
      this.#byPattern.set(pattern, [...found]);
    }
    return this.#byPattern.get(pattern)!;
  }
}
