import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { TempDir } from '@toolgate/testkit';
import { expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { run } from './run.ts';

const models = resolve('.tools/kubernetes/node_modules/kubernetes-models');

const least = {
  image: { repository: 'toolgate' },
  existingSecret: 'toolgate',
  publicUrl: 'https://toolgate.example.com',
};
const everything = {
  ...least,
  env: { TOOLGATE_ALLOW_HOST: ['a.example.com', 'b.example.com'], TOOLGATE_MAX_SPOOL_BYTES: 2_000_000_000 },
  trustProxy: 1,
  tls: { secretName: 'tls', caConfigMap: 'ca' },
  metrics: { existingSecret: 'metrics' },
  ingress: { enabled: true, controllerNamespace: 'ingress', tlsSecretName: 'tls' },
  networkPolicy: { from: [], egress: [{ ports: [{ port: 4318 }] }] },
};
const route = { enabled: true, parentRefs: [{ name: 'public', sectionName: 'https' }] };
const autoscaling = { enabled: true };
const sidecars = {
  crm: { image: 'crm:1', port: 8080, existingSecret: 'crm', dns: true, egress: [{ ports: [{ port: 443 }] }] },
  notes: { image: 'notes:1', port: 8080 },
};
const group = {
  ...everything,
  autoscaling,
  declaredReplicas: 4,
  serverSecrets: 's',
  sandbox: { enabled: true },
  sidecars,
};

async function helm(args, chart, values) {
  await using dir = new TempDir();
  return await run('helm', [...args, `deploy/helm/${chart}`, '-f', dir.write('values.json', JSON.stringify(values))]);
}

async function render(chart, values) {
  const documents = parseAllDocuments(await helm(['template', 'acme'], chart, values));
  expect(documents.flatMap(({ errors }) => errors)).toEqual([]);
  return documents.flatMap((document) => document.toJS() ?? []);
}

/** The schemas let unknown fields pass, so the compiler looks for those, with the types that come from them. */
async function expectValid(manifests) {
  const moduleOf = ({ apiVersion, kind }) => `${models}/${apiVersion}/${kind}`;
  for (const manifest of manifests) {
    const Model = createRequire(import.meta.url)(`${moduleOf(manifest)}.js`)[manifest.kind];
    expect(() => new Model(manifest).validate()).not.toThrow();
  }
  await using dir = new TempDir();
  const typed = manifests.map(
    (each) => `(${JSON.stringify(each)}) satisfies import('${moduleOf(each)}').I${each.kind};`,
  );
  const file = dir.write('manifests.ts', typed.join('\n'));
  await run(resolve('node_modules/.bin/tsc'), ['--noEmit', '--skipLibCheck', '--module', 'preserve', file], {
    cwd: dir.path,
  });
}

test.each([
  ['gateway', 'the least values', least],
  ['gateway', 'every feature', group],
  ['control-plane', 'the least values', least],
  ['control-plane', 'every feature', { ...everything, api: { autoscaling }, worker: { autoscaling } }],
])("the %s chart with %s passes lint and Kubernetes' schemas", async (chart, _, values) => {
  await helm(['lint', '--strict'], chart, values);
  const manifests = await render(chart, values);
  await expectValid(manifests);

  const policies = manifests.filter(({ kind }) => kind === 'NetworkPolicy');
  for (const { metadata, spec } of manifests.flatMap((each) => each.spec.template ?? [])) {
    expect(spec.securityContext.runAsNonRoot).toBe(true);
    expect(policies.map((policy) => policy.spec.podSelector.matchLabels)).toContainEqual(metadata.labels);
  }
});

test('the check notices a misspelt field', async () => {
  await expect(expectValid([{ apiVersion: 'v1', kind: 'Service', spec: { prots: [] } }])).rejects.toThrow('prots');
});

test('lists and numbers become variables, and a sidecar without rules reaches nothing', async () => {
  const manifests = await render('gateway', group);
  const { env } = manifests.find(({ kind }) => kind === 'StatefulSet').spec.template.spec.containers[0];
  expect(Object.fromEntries(env.map(({ name, value }) => [name, value]))).toMatchObject({
    TOOLGATE_ALLOW_HOST: 'a.example.com\nb.example.com',
    TOOLGATE_MAX_SPOOL_BYTES: '2000000000',
    TOOLGATE_TRUST_PROXY: '1',
  });
  const { spec } = manifests.find(({ kind, metadata }) => kind === 'NetworkPolicy' && metadata.name === 'acme-notes');
  expect([spec.policyTypes, spec.egress]).toEqual([['Ingress', 'Egress'], undefined]);
});

test.each([
  ['gateway', 4401, { type: 'Headers', headers: [{ name: 'Authorization' }] }],
  ['control-plane', 4400, undefined],
])('a route reaches the %s chart through its network policy, without a time limit', async (chart, port, hash) => {
  const values = { ...least, route, tls: everything.tls };
  await helm(['lint', '--strict'], chart, values);
  const manifests = await render(chart, values);
  const first = (kind) => manifests.find((each) => each.kind === kind);
  const { name } = first('Service').metadata;

  expect(first('HTTPRoute').spec.rules).toEqual([{ backendRefs: [{ name, port }], timeouts: { request: '0s' } }]);
  expect(first('BackendTLSPolicy').spec.validation.hostname).toBe('toolgate.example.com');
  expect(first('BackendTrafficPolicy').spec.loadBalancer?.consistentHash).toEqual(hash);
  expect(first('NetworkPolicy').spec.ingress[0].from).toContainEqual({
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'envoy-gateway-system' } },
  });
});

test.each([
  ['gateway', { route: { enabled: true } }, 'parentRefs'],
  ['gateway', { route: { ...route, proxyNamespace: '' } }, 'proxyNamespace'],
  ['gateway', { replicas: 3 }, 'replicas: 3'],
  ['gateway', { autoscaling, declaredReplicas: 2 }, 'replicas: 4'],
  ['gateway', { existingSecret: '' }, 'existingSecret'],
  ['gateway', { sidecars: { gateway: sidecars.notes } }, 'cannot be named'],
  ['control-plane', { publicUrl: 'http://toolgate.example.com' }, 'https://'],
  ['control-plane', { ingress: { enabled: true } }, 'controllerNamespace'],
])('the %s chart refuses %j', async (chart, values, message) => {
  await expect(render(chart, { ...least, ...values })).rejects.toThrow(message);
});
