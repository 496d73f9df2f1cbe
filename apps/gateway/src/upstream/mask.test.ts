import { expect, test } from 'vitest';
import { Mask } from './mask.ts';

const secret = 'tok/en+"Zq81\\xé-77';
const mask = new Mask([secret, 'postgres']);

test.each([
  ['as it is', JSON.stringify(`before ${secret} after`)],
  ['inside JSON text', JSON.stringify(JSON.stringify({ secret }))],
  ['with other escapes', '"tok\\/en\\u002B\\u0022Zq81\\\\x\\u00e9-77"'],
  ['in base64', JSON.stringify(Buffer.from(secret).toString('base64'))],
  ['as a key', JSON.stringify({ [secret]: 1 })],
])('a credential is masked %s', (_, json) => {
  const masked = mask.json(`{"big":9007199254740993,"a":${json}}`);
  expect(masked).toContain('[redacted]');
  expect(masked).not.toContain('Zq81');
  expect(masked).toContain('"big":9007199254740993');
  expect(() => JSON.parse(masked)).not.toThrow();
});

test('a percent-encoded credential is masked in plain text', () => {
  expect(new Mask(['a/b+c=d81']).text(`GET /?key=${encodeURIComponent('a/b+c=d81')}`)).toBe('GET /?key=[redacted]');
});

test.each([
  ['a URL', encodeURIComponent],
  ['a form', (value) => new URLSearchParams({ value }).toString().slice('value='.length)],
  ['base64url', (value) => Buffer.from(value).toString('base64url')],
])('a password with a space and other alphabets is masked as %s has it', (_, encode) => {
  const password = 'größer als ???😀';
  expect(new Mask([password]).text(encode(password))).toBe('[redacted]');
});

test('a short password is masked in values but garbles no name or key', () => {
  expect(mask.json('{"name":"postgres_query","postgres":"my postgres"}')).toBe(
    '{"name":"postgres_query","postgres":"my [redacted]"}',
  );
});
