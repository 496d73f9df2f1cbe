import { readdirSync, readFileSync } from 'node:fs';
import { buildSchema, parse } from 'graphql';
import { expect, test } from 'vitest';
import * as operations from './generated/operations.ts';
import { Toolgate } from './index.ts';

const at = (path) => new URL(path, import.meta.url);
const read = (path) => readFileSync(at(path), 'utf8');
const texts = new Map(Object.entries(operations));
const resources = readdirSync(at('resources')).filter((file) => /^[\w-]+\.ts$/.test(file));

test('every query, mutation and subscription of the API that is not deprecated is sent by some method', () => {
  // The linter refuses an import that is not used.
  const source = ['toolgate.ts', ...resources.map((file) => `resources/${file}`)].map(read).join('');
  const imports = [...source.matchAll(/import \{([^}]*)\} from '[./]+generated\/operations\.ts'/g)];
  const sent = imports
    .flatMap(([, names]) => names.split(',').flatMap((name) => texts.get(name.trim().split(' ')[0]) ?? []))
    .flatMap((text) => parse(text).definitions.filter(({ operation }) => operation))
    .flatMap(({ operation, selectionSet }) => selectionSet.selections.map(({ name }) => `${operation} ${name.value}`));

  const schema = buildSchema(read('../../../apps/control-plane/schema.graphql'));
  const offered = ['query', 'mutation', 'subscription'].flatMap((kind) =>
    Object.values(schema.getRootType(kind).getFields())
      .filter(({ deprecationReason }) => !deprecationReason)
      .map(({ name }) => `${kind} ${name}`),
  );
  expect(offered.length).toBeGreaterThan(100);
  expect(offered.filter((field) => !sent.includes(field))).toEqual([]);
});

test('every resource is a part of the client', () => {
  const names = resources.map((file) => file.slice(0, -3).replace(/-(.)/g, (_, letter) => letter.toUpperCase()));
  expect(Object.keys(new Toolgate({ url: 'http://127.0.0.1' }))).toEqual(expect.arrayContaining(names));
});
