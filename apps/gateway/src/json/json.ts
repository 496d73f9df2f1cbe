import { type Outline, outline, type Span } from './outline.ts';
import { Rope, type Text } from './rope.ts';

export type JsonObject = Record<string, unknown>;

/** Members as JSON text. `undefined` leaves one out. */
export type Members = Record<string, Text | undefined>;

export const isJsonObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** `object` is still open: it holds its brace and the members so far. */
function addMember(object: Rope, key: string, member: Text | undefined): void {
  if (member !== undefined) object.add(`${object.length > 1 ? ',' : ''}${JSON.stringify(key)}:`).add(member);
}

/**
 * A JSON value beside the text that it came as. Checks read `value`; what is forwarded is cut from `text`,
 * so `9007199254740993` and unknown fields arrive as they were sent.
 */
export class Json<Value = unknown> {
  constructor(
    readonly text: string,
    readonly value: Value,
    private members?: Map<string, Span>,
    /** The text that the spans point into. */
    private source = text,
  ) {}

  /** Throws `SyntaxError` or `TooDeep`. */
  static parse<Value = unknown>(text: string, maxDepth = Infinity): Json<Value> {
    return Json.fromOutline(text, outline(text, maxDepth, false));
  }

  static fromOutline<Value>(text: string, { members }: Outline): Json<Value> {
    const value = JSON.parse(text) as Value;
    // In valid JSON a line break is only padding, and stdio and event streams end a message at one.
    const oneLine = text.includes('\n') || text.includes('\r') ? text.replace(/[\r\n]/g, ' ') : text;
    return new Json(oneLine, value, members);
  }

  /** The member `key` of an object. */
  get<Member = unknown>(key: string): Json<Member> | undefined {
    const { value } = this;
    return isJsonObject(value) && Object.hasOwn(value, key) ? this.child(key, value[key] as Member) : undefined;
  }

  /** The same, if that member is an object. */
  object(key: string): Json<JsonObject> | undefined {
    return isJsonObject(this.value) && isJsonObject(this.value[key]) ? this.get(key) : undefined;
  }

  items(): Json[] {
    return Array.isArray(this.value) ? this.value.map((item: unknown, index) => this.child(String(index), item)) : [];
  }

  entries(): [string, Json][] {
    return isJsonObject(this.value) ? Object.keys(this.value).map((key) => [key, this.get(key)!]) : [];
  }

  /** This object's text with some members replaced, added or removed. */
  with(changes: Members): string {
    return this.ropeWith(changes).toString();
  }

  ropeWith(changes: Members): Rope {
    const object = new Rope('{');
    for (const [key, { start, end }] of this.spans())
      addMember(object, key, Object.hasOwn(changes, key) ? changes[key] : this.source.slice(start, end));
    for (const key in changes) if (!this.spans().has(key)) addMember(object, key, changes[key]);
    return object.add('}');
  }

  private child<Member>(key: string, value: Member): Json<Member> {
    const { start, end, members } = this.spans().get(key)!;
    return new Json(this.source.slice(start, end).trim(), value, members, this.source);
  }

  private spans(): Map<string, Span> {
    if (!this.members) {
      this.members = outline(this.text, Infinity, false).members ?? new Map();
      this.source = this.text;
    }
    return this.members;
  }
}

export const EMPTY_OBJECT = new Json<JsonObject>('{}', {});

/** One object from parts that share no key. */
export function objectRope(...parts: (Members | undefined)[]): Rope {
  const object = new Rope('{');
  for (const members of parts) for (const key in members) addMember(object, key, members[key]);
  return object.add('}');
}

export const objectText = (...parts: (Members | undefined)[]): string => objectRope(...parts).toString();

export const arrayText = (items: string[]): string => `[${items.join(',')}]`;
