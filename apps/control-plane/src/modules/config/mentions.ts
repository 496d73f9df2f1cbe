import { isObject } from '@toolgate/policy';

/** How people can be written in a config. Each name and each address, in lower case, leads to an id. */
export interface Aliases {
  names: Map<string, string>;
  addresses: Map<string, string>;
}

export const HIDDEN = '<hidden>';

/** The keys under which a config lists people. */
const PEOPLE_KEYS = new Set(['user', 'users', 'approvers']);
const EXPRESSION_KEYS = new Set(['when', 'sum']);
const ADDRESS = /[\w+-][\w.+'-]{0,63}@[\w-]+(?:\.[\w-]+)+/g;
const WORD = /\w(?:[\w.-]*\w)?/g;

export const standInAddress = (id: string): string => `${id}@people.invalid`;

export function aliasesOf(people: { id: string; name: string | null; email: string }[]): Aliases {
  return {
    names: new Map(people.flatMap(({ id, name }) => (name === null ? [] : [[name, id] as const]))),
    addresses: new Map(people.map(({ id, email }) => [email.toLowerCase(), id])),
  };
}

function textWithIds(value: string, { names, addresses }: Aliases, key: string): string {
  if (PEOPLE_KEYS.has(key) && names.has(value)) return names.get(value)!;
  const text = EXPRESSION_KEYS.has(key)
    ? value.replace(/(?<=["'])[\w.-]+(?=["'])/g, (quoted) => names.get(quoted) ?? quoted)
    : value;
  if (!text.includes('@')) return text;
  return text.replace(ADDRESS, (address) => {
    const id = addresses.get(address.toLowerCase());
    return id ? standInAddress(id) : address;
  });
}

/**
 * A part of a config, found at `keys`, with ids wherever it names one of these people. It stays a valid config. What
 * names none of them is not copied.
 */
export function withIds<Value>(part: Value, aliases: Aliases, keys: string[] = []): Value {
  function visit(value: unknown, key: string, depth: number): unknown {
    if (typeof value === 'string') return textWithIds(value, aliases, key);
    if (Array.isArray(value)) {
      const items = value.map((item) => visit(item, key, depth));
      return items.every((item, at) => item === value[at]) ? value : items;
    }
    if (!isObject(value)) return value;
    const rename = (name: string) => (depth === 1 && key === 'users' && aliases.names.get(name)) || name;
    const names = Object.keys(value);
    const members = names.map((name) => visit(value[name], name, depth + 1));
    if (names.every((name, at) => members[at] === value[name] && rename(name) === name)) return value;
    return Object.fromEntries(names.map((name, at) => [rename(name), members[at]]));
  }
  return visit(part, keys.at(-1) ?? '', keys.length) as Value;
}

/** The same for the path of a change, such as `users.dana.role`. */
export function pathWithIds(path: string, { names }: Pick<Aliases, 'names'>): string {
  const name = namesInPath(path).find((each) => names.has(each));
  return name === undefined ? path : `users.${names.get(name)}${path.slice(`users.${name}`.length)}`;
}

/** The people whom a path could name. A name may hold dots, so the longest comes first. */
export function namesInPath(path: string): string[] {
  const [section, ...keys] = path.split('.');
  return section === 'users' ? keys.map((_, cut) => keys.slice(0, keys.length - cut).join('.')) : [];
}

export const withoutAddresses = (text: string): string => text.replace(ADDRESS, HIDDEN);

/**
 * Free text without any address or any of these names. It gives no ids in their place: whoever typed the text could
 * otherwise read back whose id is whose.
 */
export function withoutPeople(text: string, { names }: Pick<Aliases, 'names'>): string {
  const known = new Set([...names.keys()].map((name) => name.toLowerCase()));
  return withoutAddresses(text).replace(WORD, (word) => (known.has(word.toLowerCase()) ? HIDDEN : word));
}
