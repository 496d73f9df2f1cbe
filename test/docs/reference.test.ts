import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { apiReference } from './reference/api.ts';
import { cliReference } from './reference/cli.ts';
import { configReference } from './reference/config.ts';

const sdl = readFileSync(new URL('../../apps/control-plane/schema.graphql', import.meta.url), 'utf8');

test('every key of toolgate.yaml says what it means', () => {
  expect(configReference().match(/^.*\| +\|$/gm)).toBeNull();
});

test('no section of the config reference is empty', () => {
  expect(configReference().match(/^### .*\n+(?=#|$(?!\n))/gm)).toBeNull();
});

test.each([
  ['cli', cliReference],
  ['config', configReference],
  ['api', () => apiReference(sdl)],
])('docs/reference/%s.md is current: "npm run reference" writes it', async (name, write) => {
  await expect(write()).toMatchFileSnapshot(`../../docs/reference/${name}.md`);
});
