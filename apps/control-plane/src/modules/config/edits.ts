import type { ConfigDocument } from '@toolgate/contracts';
import { notFound } from '../../input.ts';

/** A place in the document that holds things by name. */
export type Section = ['servers' | 'agents' | 'users' | 'rules'] | ['servers', string, 'tools'];

type Named = Record<string, object>;
export type Items = Map<string, object>;

const nounOf = (section: Section) => section.at(-1)!.slice(0, -1);

/** Names go through maps, where `constructor` and `__proto__` are names like any other. */
export function itemsOf(section: Named | { name: string }[] = {}): Items {
  const items: Items = new Map();
  // Loops, because Object.entries is several times slower on thousands of keys.
  if (Array.isArray(section)) for (const rule of section) items.set(rule.name, rule);
  else for (const name of Object.keys(section)) items.set(name, section[name]!);
  return items;
}

export const sectionOf = (key: Section[0], items: [name: string, item: object][]): object =>
  key === 'rules' ? items.map(([, rule]) => rule) : Object.fromEntries(items);

/** Returns a changed copy, which shares every untouched item with the original. */
function editSection(document: ConfigDocument, section: Section, edit: (items: Items) => void) {
  const [key, alias] = section;
  const edited = (original: Parameters<typeof itemsOf>[0]) => {
    const items = itemsOf(original);
    edit(items);
    return sectionOf(key, [...items]);
  };
  if (alias === undefined) return { ...document, [key]: edited(document[key]) };
  const { servers = {} } = document;
  if (!Object.hasOwn(servers, alias)) throw notFound('server', alias);
  return {
    ...document,
    servers: { ...servers, [alias]: { ...servers[alias], tools: edited(servers[alias]!.tools) } },
  };
}

/** Something that is replaced keeps its place. */
export const withItem = (document: ConfigDocument, section: Section, name: string, settings: object): object =>
  editSection(document, section, (items) =>
    items.set(name, section[0] === 'rules' ? Object.assign({ name }, settings, { name }) : settings),
  );

export const withoutItem = (document: ConfigDocument, section: Section, name: string): object =>
  editSection(document, section, (items) => {
    if (items.delete(name)) return;
    if (section.length === 1) throw notFound(nounOf(section), name);
    throw notFound('tool entry', name, "Give the name or pattern as it stands under the server's tools in the config.");
  });

export interface ToolEntry {
  server: string;
  name: string;
  settings: object;
}

export function withToolEntries(document: ConfigDocument, entries: ToolEntry[]): object {
  let edited = document;
  for (const server of new Set(entries.map((entry) => entry.server))) {
    edited = editSection(edited, ['servers', server, 'tools'], (items) => {
      for (const entry of entries) if (entry.server === server) items.set(entry.name, entry.settings);
    }) as ConfigDocument;
  }
  return edited;
}
