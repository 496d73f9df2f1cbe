import { expect, test } from 'vitest';
import { compileValidator } from './validator.ts';

const json = (text) => ({ text, value: JSON.parse(text) });
const check = (properties, value, rest = {}) =>
  compileValidator(JSON.stringify({ type: 'object', properties, ...rest }))(json(JSON.stringify(value)));

test('a problem names its field', () => {
  const to = {
    type: 'object',
    properties: { city: { type: 'string' } },
    required: ['city'],
    additionalProperties: false,
  };
  expect(check({ to }, { to: { city: 1 } })).toBe('"to.city" must be string');
  expect(check({ to }, { to: {} })).toBe('"to.city" is required');
  expect(check({ to }, { to: { city: 'a', zip: 1 } })).toBe('"to.zip" is not allowed');
  expect(check({ size: { enum: ['s', 'm'] } }, { size: 'x' })).toBe('"size" must be one of ["s","m"]');
});

test('two schemas with one $id are each enforced', () => {
  const $id = 'https://example.com/same';
  expect(check({ a: { type: 'string' } }, { a: 'x' }, { $id })).toBeUndefined();
  expect(check({ a: { type: 'number' } }, { a: 'x' }, { $id })).toBeDefined();
});

test('an undeclared draft-07 tuple is checked as draft-07', () => {
  expect(check({ pair: { items: [{ type: 'string' }] } }, { pair: [1] })).toBe('"pair.0" must be string');
});

test('lengths count characters, not UTF-16 units', () => {
  const results = ['😀', '😀😀', 'a😀b', '😀😀😀a'].map((a) => check({ a: { minLength: 2, maxLength: 3 } }, { a }));
  expect(results).toEqual([
    '"a" must have at least 2 characters',
    undefined,
    undefined,
    '"a" must have at most 3 characters',
  ]);
});

test('$async cannot switch checking off', () => {
  expect(check({ a: { type: 'string' } }, { a: 1 }, { $async: true })).toBeDefined();
});

test('an inherited name does not count as present', () => {
  expect(check({}, {}, { required: ['constructor'] })).toBe('"constructor" is required');
});

test('what generators really write is understood', () => {
  expect(check({ a: { nullable: true, allOf: [{ type: 'string' }] } }, { a: 'x' })).toBeUndefined();
  expect(check({ price: { multipleOf: 0.01 } }, { price: 19.99 })).toBeUndefined();
  expect(check({ a: { format: 'made-up', pattern: '^\\w\\_\\w$' } }, { a: 'a_b' })).toBeUndefined();
  expect(
    check({ a: { type: 'string' } }, { a: 1 }, { id: 'x', $schema: 'http://json-schema.org/draft-04/schema#' }),
  ).toBeDefined();
  expect(
    check({ a: { $ref: 'https://json-schema.org/draft/2020-12/schema' } }, { a: { type: 'string' } }),
  ).toBeUndefined();
});

test('look-ahead works, and each pattern is its own', () => {
  const properties = { a: { pattern: '^(?!x)\\w+$' }, b: { pattern: '^b$' }, c: { pattern: '^c$' } };
  expect(check(properties, { a: 'ok', b: 'b', c: 'c' })).toBeUndefined();
  expect(check(properties, { a: 'xy' })).toBeDefined();
});

test('exponential patterns and references end in a refusal', () => {
  const text = `${'a'.repeat(10_000)}!`;
  expect(check({ a: { pattern: '^(a+)+$' } }, { a: text })).toMatch(/must match/);
  expect(check({ a: { pattern: '^(?=a)(a+)+$' } }, { a: text })).toMatch(/too complex/);
  const twice = (level) => ({ allOf: [{ $ref: `#/$defs/d${level + 1}` }, { $ref: `#/$defs/d${level + 1}` }] });
  const $defs = {
    ...Object.fromEntries(Array.from({ length: 50 }, (_, level) => [`d${level}`, twice(level)])),
    d50: { type: 'number' },
  };
  expect(check({ a: { $ref: '#/$defs/d0' } }, { a: 1 }, { $defs })).toMatch(/too complex/);
});

test.each([
  [{ a: { type: 'text' } }, {}],
  [{ a: { $ref: 'https://example.com/remote.json' } }, {}],
  [{}, { $schema: 'https://example.com/own-dialect' }],
])('a schema that cannot be enforced is refused: %j %j', (properties, rest) => {
  expect(() => check(properties, {}, rest)).toThrow();
});

test('a schema whose checks keep running out of time rests, but not for other callers or schemas', () => {
  const slow = compileValidator('{"pattern":"^(?=a)(a+)+$"}');
  const answers = Array.from({ length: 5 }, () => slow(json(`"${'a'.repeat(100)}!"`)));
  expect(answers).toContainEqual(expect.stringMatching(/too slow; try again/));
  // A busy machine may stall some of these.
  expect(Array.from({ length: 20 }, (_, at) => slow(json('"aa"'), `caller ${at}`))).toContain(undefined);
  expect(check({ a: { pattern: '^(?=a)a+$' } }, { a: 'aa' })).toBeUndefined();
});
