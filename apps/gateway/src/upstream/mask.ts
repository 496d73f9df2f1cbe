import { endOfString } from '../json/outline.ts';

const MASK = '[redacted]';
/** Shorter values occur in ordinary text by chance. */
const MIN_LENGTH = 6;
/** A password such as "postgres" must not garble a key or a tool's name; a token this long there is no chance. */
const MIN_LENGTH_IN_NAMES = 12;

const hex = (code: number, width: number) =>
  code
    .toString(16)
    .padStart(width, '0')
    .replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);

/** Matches a UTF-16 unit as it is, escaped for JSON any number of times, or percent-encoded. */
function unitSpellingsOf(character: string): string {
  if (/[a-z\d]/i.test(character)) return character;
  const code = character.charCodeAt(0);
  const escaped = JSON.stringify(character).slice(1, -1).replace('\\', '').charCodeAt(0);
  const literal = (each: number) => `\\u${each.toString(16).padStart(4, '0')}`;
  return `(?:${literal(code)}|\\\\{1,7}(?:${literal(escaped)}|u${hex(code, 4)})|%${hex(code, 2)})`;
}

/** Also as a form writes a space, and as a URL writes a character of several bytes. */
function spellingsOf(character: string): string {
  const units = character.split('').map(unitSpellingsOf).join('');
  if (character === ' ') return `(?:${units}|\\+)`;
  const bytes = Array.from(Buffer.from(character), (byte) => `%${hex(byte, 2)}`);
  return bytes.length > 1 ? `(?:${units}|${bytes.join('')})` : units;
}

function patternOf(values: string[], minLength: number): RegExp | undefined {
  const long = values.filter((value) => value.length >= minLength);
  // A key file is found line by line too, which also keeps each alternative short.
  const pieces = long.flatMap((value) =>
    value.includes('\n') ? value.split(/\r?\n/).filter((line) => line.length >= 20) : value,
  );
  const encoded = pieces.flatMap((value) => [
    Buffer.from(value).toString('base64').replace(/=+$/, ''),
    Buffer.from(value).toString('base64url'),
  ]);
  const all = [...new Set([...pieces, ...encoded])].sort((a, b) => b.length - a.length);
  return all.length > 0
    ? new RegExp(all.map((value) => Array.from(value, spellingsOf).join('')).join('|'), 'g')
    : undefined;
}

/** Hides credentials in what a server sends. */
export class Mask {
  readonly #anywhere: RegExp | undefined;
  readonly #inNames: RegExp | undefined;

  constructor(values: string[]) {
    this.#anywhere = patternOf(values, MIN_LENGTH);
    this.#inNames = patternOf(values, MIN_LENGTH_IN_NAMES);
  }

  text(text: string): string {
    return this.#anywhere ? text.replace(this.#anywhere, MASK) : text;
  }

  /** Changes only the strings that hold a credential, so the rest stays byte for byte. */
  json(json: string): string {
    if (!this.#anywhere || json.search(this.#anywhere) < 0) return json;
    let masked = '';
    let copied = 0;
    for (let start = json.indexOf('"'); start >= 0; start = json.indexOf('"', copied)) {
      const end = endOfString(json, start) + 1;
      const isName = json[end] === ':' || /"(name|type|method)": ?$/.test(json.slice(Math.max(0, start - 10), start));
      const pattern = isName ? this.#inNames : this.#anywhere;
      const token = json.slice(start, end);
      const found = pattern && token.search(pattern) >= 0;
      masked +=
        json.slice(copied, start) +
        (found ? JSON.stringify((JSON.parse(token) as string).replace(pattern, MASK)) : token);
      copied = end;
    }
    return masked + json.slice(copied);
  }
}
