import { expect, test } from 'vitest';
import { readConfigFile } from './index.ts';
import { locateIn } from './outline.ts';

const file = readConfigFile(`tenant: acme
agents:
  one: &same { scopes: [read, write] }
  two: *same
rules:
  - name: guard
    when: "true"
    then: deny
`);

test.each([
  [[]],
  [['agents', 'two']],
  [['agents', 'two', 'scopes', 1]],
  [['agents', 'constructor']],
  [['rules', 0, 'when']],
  [['rules', 0, 'tools', 0]],
  [['rules', 'length']],
])('an outline puts %j where the file does', (path) => {
  const problem = { path, message: '', remedy: '' };
  expect(locateIn(file.outline(), problem)).toEqual(file.locate(problem));
});
