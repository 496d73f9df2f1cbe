import { readFileSync, writeFileSync } from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';
import {
  createTenant,
  Gateway,
  outcomeOf,
  RawClient,
  runCli,
  sharedControlPlane,
  startUpstream,
} from '@toolgate/testkit';
import { expect, test } from 'vitest';

test('a gateway that never reaches its control plane is enrolled, configured, rekeyed, locked and audited by files', async () => {
  await using crm = await startUpstream();
  await using gateway = new Gateway();
  const tenant = await createTenant(sharedControlPlane());
  await tenant.apply({ servers: { crm: crm.config() }, agents: { ada: { scopes: ['*'] }, bob: { scopes: ['*'] } } });
  const file = (name) => gateway.home.join(name);
  const local = async (...args) =>
    (await runCli(['gateway', ...args, '--data-dir', gateway.dataDir, '--json'])).json()[0];
  const exchange = async (from, to) =>
    (await tenant.cli('gateways', 'exchange', file(from), file(to), '--json')).json()[0];
  const echo = async (agent) => {
    await using client = new RawClient({ url: gateway.mcpUrl, key: tenant.agentKeys[agent], era: 'modern' });
    return outcomeOf(await client.call('crm__echo', {}));
  };

  expect(await local('export', file('out-1'), '--token', await tenant.enroll('vault'))).toMatchObject({
    enrolling: true,
  });
  expect(await exchange('out-1', 'in-1')).toMatchObject({ bundle: true });
  expect(await local('import', file('in-1'))).toEqual({ gateway: 'stopped' });
  await gateway.start();
  await tenant.api.signingKeys.rotate();
  await local('export', file('out-2'));
  await exchange('out-2', 'in-2');
  expect(await local('import', file('in-2'))).toMatchObject({ gateway: 'confirmed' });
  expect([await echo('ada'), await echo('bob')]).toEqual(['success', 'success']);

  await tenant.api.locks.lock({ agent: 'bob' }, { waitMs: 0 });
  await local('export', file('out-3'));
  await exchange('out-3', 'in-3');
  // Once more, with a lease as long as about 100,000 revocations make it.
  const exported = gunzipSync(readFileSync(file('out-3'))).toString();
  writeFileSync(file('long'), gzipSync(exported.replace('"lease":"', `"lease":"${'x'.repeat(8 * 2 ** 20)}`)));
  const repeated = await tenant.cli('gateways', 'exchange', file('long'), file('in-3'));
  expect(repeated).toMatchObject({ code: 0, stderr: expect.stringContaining('--max-api-request-bytes') });
  expect((await tenant.auditEvents()).filter(({ tool }) => tool === 'crm__echo')).toHaveLength(2);

  const answer = readFileSync(file('in-3'));
  writeFileSync(file('cut'), answer.subarray(0, -4));
  writeFileSync(file('forged'), gzipSync(gunzipSync(answer).toString().replace('"receipt":"', '"receipt":"x')));
  const refusals = await Promise.all([
    local('import', file('cut')),
    local('import', file('forged')),
    exchange('out-2', 'unused'),
  ]);
  expect(refusals.map(({ error }) => error.code)).toEqual(['INVALID_INPUT', 'BAD_SIGNATURE', 'OLD_EXPORT']);
  expect(await echo('bob')).toBe('success');

  for (const _ of [1, 2]) expect(await local('import', file('in-3'))).toMatchObject({ gateway: 'confirmed' });
  expect((await local('import', file('in-2'))).error.code).toBe('ANSWER_REFUSED');
  await gateway.stop();
  // Only the call since the export has no receipt.
  expect((await local('status')).spool.backlogEvents).toBe(1);
  await gateway.start();
  expect([await echo('ada'), await echo('bob')]).toEqual(['success', 'LOCKED']);
  expect(await tenant.api.gateways.list().toArray()).toMatchObject([{ name: 'vault', online: false }]);
}, 300_000);
