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

/** A part of a config, found at `keys`, with ids wherever it names one of these people. It stays a valid config. */
export function withIds<Value>(value: Value, aliases: Aliases, keys: string[] = []): Value {
  const { names, addresses } = aliases;
  if (Array.isArray(value)) return value.map((item: unknown) => withIds(item, aliases, keys)) as Value;
  if (isObject(value)) {
    const isUsers = keys.length === 1 && keys[0] === 'users';
    const rename = (key: string) => (isUsers && names.get(key)) || key;
    return Object.fromEntries(
      Object.entries(value).map(([key, member]) => [rename(key), withIds(member, aliases, [...keys, key])]),
    ) as Value;
  }
  if (typeof value !== 'string') return value;
  const key = keys.at(-1) ?? '';
  if (PEOPLE_KEYS.has(key) && names.has(value)) return names.get(value) as Value;
  const text = EXPRESSION_KEYS.has(key)
    ? value.replace(/(?<=["'])[\w.-]+(?=["'])/g, (quoted) => names.get(quoted) ?? quoted)
    : value;
  if (!text.includes('@')) return text as Value;
  return text.replace(ADDRESS, (address) => {
    const id = addresses.get(address.toLowerCase());
    return id ? standInAddress(id) : address;
  }) as Value;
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
