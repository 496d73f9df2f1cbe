import { isAlias, isMap, isNode, isScalar, isSeq, type Node, type Scalar, type YAMLMap } from 'yaml';
import type { Format } from './format.ts';
import { forConnector, type Shape, shapeUnder, typesOf } from './json-schema.ts';
import { isSafeToName, type Mistake, type Path, quoted } from './mistake.ts';
import type { Branch } from './outline.ts';
import { MAX_DEPTH, type Syntax, tagged, tooDeep, typographic } from './syntax.ts';

export const MAX_CONFIG_BYTES = 4 * 1024 * 1024;

const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i;
const PLAIN_OR_QUOTED = 'Write a number such as 7 or 0.5, or put it in quotes if it is text.';

/** The offsets of a member of a mapping or list. A collection's `value` is its key's, as it may start a line later. */
interface Place {
  key: number;
  value: number;
}

type Members = Map<string, { value: unknown; place: Place }>;

const startOf = (node: unknown) => (isNode(node) ? node.range?.[0] : undefined) ?? 0;

/** Turns the syntax tree into plain values, and remembers where each came from. */
export class Values {
  readonly mistakes: Mistake[] = [];
  readonly root: unknown;
  readonly #places = new WeakMap<object, Map<string, Place>>();
  #room = 2 * MAX_CONFIG_BYTES;

  constructor(
    private readonly syntax: Syntax,
    readonly format: Format,
  ) {
    this.root = this.#read(syntax.root, format.shape, [], 0);
  }

  /** The value at a path, and its place or that of the nearest thing around it. */
  find(path: Path): { value: unknown; place: Place } {
    let value = this.root;
    let place = { key: startOf(this.syntax.root), value: startOf(this.syntax.root) };
    for (const key of path) {
      const next = this.#places.get(value as object)?.get(String(key));
      if (!next) return { value: undefined, place };
      value = (value as Record<string | number, unknown>)[key];
      place = next;
    }
    return { value, place };
  }

  branchOf(value: unknown = this.root, offset = startOf(this.syntax.root)): Branch {
    const places = this.#places.get(value as object);
    if (!places) return [offset];
    const members: Record<string, Branch> = {};
    for (const [key, place] of places)
      members[key] = this.branchOf((value as Record<string, unknown>)[key], place.value);
    return [offset, members];
  }

  #refuse(node: unknown, path: Path, message: string, remedy: string): null {
    this.mistakes.push({ path, message, remedy, offset: startOf(node) });
    return null;
  }

  #resolve = (node: unknown) => (isAlias(node) ? this.syntax.aliases.get(node) : node) as Node | null;

  #read(written: unknown, shape: Shape, path: Path, depth: number): unknown {
    const node = this.#resolve(written);
    if (!node || !this.#admit(node, path, depth)) return null;
    if (isScalar(node)) return this.#scalar(node, shape, path);
    if (isSeq(node)) {
      const list = node.items.map((item, at) => this.#read(item, shapeUnder(shape, at), [...path, at], depth + 1));
      this.#places.set(
        list,
        new Map(node.items.map((item, at) => [String(at), { key: startOf(item), value: startOf(item) }])),
      );
      return list;
    }
    const map = node as YAMLMap;
    const members = [...this.#members(map, forConnector(shape, map.get('connector')), path, depth)].filter(
      ([key, { value }]) => value !== null || !this.format.emptyMeansNone.test([...path, key].join('/')),
    );
    const mapping = Object.fromEntries(members.map(([key, { value }]) => [key, value]));
    this.#places.set(mapping, new Map(members.map(([key, { place }]) => [key, place])));
    return mapping;
  }

  /** Anchors can make a few lines stand for gigabytes, so every visit spends from one budget. */
  #admit(node: Node, path: Path, depth: number): boolean {
    if (this.#room < 0) return false;
    this.#room -= 8 + (isScalar(node) ? (node.source?.length ?? 0) : 0);
    if (this.#room < 0) {
      this.#refuse(node, path.slice(0, 2), 'With its anchors filled in, the file is too large.', 'Use fewer anchors.');
    } else if (depth > MAX_DEPTH) {
      this.#room = -1;
      this.#refuse(node, path.slice(0, 2), ...tooDeep);
    } else if (node.tag && node.tag !== 'tag:yaml.org,2002:str') {
      // Dropping the tag would turn `when: ! args.safe` into its opposite.
      this.#refuse(node, path, ...tagged);
    } else return true;
    return false;
  }

  #scalar(node: Scalar, shape: Shape, path: Path): unknown {
    const text = node.source ?? '';
    if (/[\0\p{Surrogate}]/u.test(text)) {
      return this.#refuse(node, path, 'This text holds a character that cannot be stored.', 'Remove the escape.');
    }
    if (node.type === 'PLAIN' && /^[\s‘’“”\u200b]|[\s\u200b]$/.test(text)) {
      return this.#refuse(node, path, ...typographic);
    }
    if (node.value === null) return null;
    // Where text belongs, `1.10` and `007` stay as they were typed.
    if (typesOf(shape).includes('string')) return text;
    if (typeof node.value === 'number' && this.format.exactNumbers?.at(path)) {
      if (JSON_NUMBER.test(text)) return this.format.exactNumbers.read(text);
      return this.#refuse(node, path, 'JSON has no number that is written like this.', PLAIN_OR_QUOTED);
    }
    if (typeof node.value !== 'number' || Number.isFinite(node.value)) return node.value;
    return this.#refuse(node, path, 'This number is not finite.', 'Write an ordinary number.');
  }

  #members(map: YAMLMap, shape: Shape, path: Path, depth: number): Members {
    const members: Members = new Map();
    const own = new Set<string>();
    const merged: unknown[] = [];
    for (const pair of map.items) {
      const keyNode = this.#resolve(pair.key);
      if (!isScalar(keyNode)) {
        this.#refuse(pair.key, path, 'A list or mapping stands where a key belongs.', 'Put the text in quotes.');
        continue;
      }
      const key = this.#read(keyNode, { type: 'string' }, path, depth) ?? keyNode.source;
      if (typeof key !== 'string') continue;
      if (key === '<<' && keyNode.type === 'PLAIN') {
        const sources = this.#resolve(pair.value);
        merged.push(...(isSeq(sources) ? sources.items : [pair.value]));
      } else if (key === '__proto__') {
        this.#refuse(
          pair.key,
          path,
          '"__proto__" cannot be a key.',
          'Choose another name, or match it with a pattern.',
        );
      } else if (own.has(key)) {
        const at = isSafeToName(key) ? [...path, key] : path;
        this.#refuse(pair.key, at, `The key ${quoted(key)} appears twice.`, 'Merge the two, or rename one.');
      } else {
        own.add(key);
        const value = this.#read(pair.value, shapeUnder(shape, key), [...path, key], depth + 1);
        const start = startOf(pair.key);
        members.set(key, {
          value,
          place: { key: start, value: typeof value === 'object' ? start : startOf(pair.value) },
        });
      }
    }
    for (const written of merged) {
      const source = this.#resolve(written);
      if (!isMap(source)) {
        this.#refuse(written, path, '"<<" merges only mappings.', 'Refer to the anchor of a mapping: <<: *name');
      } else if (this.#admit(source, path, depth + 1)) {
        for (const [key, member] of this.#members(source, shape, path, depth + 1)) {
          if (!members.has(key)) members.set(key, member);
        }
      }
    }
    return members;
  }
}
