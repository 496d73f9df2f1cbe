import { readFileSync } from 'node:fs';
import { VERSION } from '@toolgate/contracts';
import { rolldown } from 'rolldown';
import { expect, test } from 'vitest';
import config from '../../../deploy/rolldown.gateway.mjs';

const manifestOf = (folder) => JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
const dependenciesOf = (folder) => Object.keys(manifestOf(folder).dependencies);

test('the gateway-only package holds the connectors, and nothing that only the control plane depends on', async () => {
  const { output: outputOptions, ...options } = config;
  const build = await rolldown({ ...options, logLevel: 'silent' });
  const { output } = await build.generate(outputOptions).finally(() => build.close());
  const modules = output.flatMap((chunk) => chunk.moduleIds ?? []);

  // Libraries of the gateway's own side. The connector for PostgreSQL needs its driver.
  const own = ['apps/gateway', 'apps/cli', 'packages/connectors', 'node_modules/@fastify/proxy-addr'].flatMap(
    dependenciesOf,
  );
  const foreign = dependenciesOf('apps/control-plane').filter((name) => !own.includes(name));
  expect(foreign).toEqual(expect.arrayContaining(['typeorm', 'graphql', 'bullmq', 'fastify', 'oidc-provider']));
  const folders = [...foreign.map((name) => `/node_modules/${name}/`), '/apps/control-plane/', '/apps/console/'];
  expect(modules.filter((id) => folders.some((folder) => id.includes(folder)))).toEqual([]);

  for (const file of ['/apps/gateway/src/start.ts', '/apps/cli/src/doctor/local-gateway.ts'])
    expect(modules).toContainEqual(expect.stringContaining(file));
  expect(output.map(({ fileName }) => fileName)).toEqual(
    expect.arrayContaining(['cli.js', 'connector.js', 'libpg-query.wasm', 'inside/preload.cjs']),
  );
  const { version, dependencies } = manifestOf('deploy/gateway-package');
  expect([version, dependencies]).toEqual([VERSION, undefined]);
});
