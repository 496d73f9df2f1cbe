import { createTenant, deploy, outcomeOf, sharedControlPlane, startUpstream } from '@toolgate/testkit';
import { expect, test } from 'vitest';

test('a diff shows values, but none that could be a credential', async () => {
  const tenant = await createTenant(sharedControlPlane());
  const serversWith = (secret, timeout) => ({
    web: { url: `https://example.com/mcp?key=${secret}`, headers: { 'X-Key': secret, secret }, timeout },
    local: { command: ['crm', `--token=${secret}`], env: { TOKEN: secret, NAMED: { secret: `NAME_${timeout}` } } },
  });
  await tenant.apply({ servers: serversWith('hunter1', '5s') });
  await tenant.apply({ servers: serversWith('hunter2', '9s') });

  const { stdout } = await tenant.cli('config', 'diff', '1');
  expect(stdout).toContain('~ servers.web.timeout: "5s" -> "9s"');
  expect(stdout).toContain('~ servers.local.env.NAMED.secret: "NAME_5s" -> "NAME_9s"');
  expect(stdout).toContain(
    '~ servers.web.url: "https://example.com/mcp?<hidden>" -> "https://example.com/mcp?<hidden>"',
  );
  const wholeServers = JSON.stringify([await tenant.api.config.diff(0, 1), await tenant.api.config.diff(2, 0)]);
  expect(wholeServers).toContain('"command":["crm","<hidden>"]');
  expect(stdout + wholeServers).not.toContain('hunter');
  expect((await tenant.cli('config', 'diff', '7')).stderr).toContain('There is no config version "7"');
});

test('a rollback is a new version, which lifts no lock, revives no key and removes nobody who was invited', async () => {
  await using crm = await startUpstream();
  await using acme = await deploy({ servers: { crm } });
  const { tenant } = acme;
  await acme.apply({ agents: { ada: { scopes: ['*'] } } });
  await tenant.cli('lock', '--agent', 'ada');
  await tenant.api.users.invite('eve@example.com', { role: 'viewer' });

  const [{ version, agentKeys }] = (await tenant.cli('config', 'rollback', '1', '--json')).json();

  const outcomeWith = async (key) => outcomeOf(await acme.client('bob', { key, era: 'modern' }).call('crm__echo', {}));
  expect({ version, agents: Object.keys(agentKeys) }).toEqual({ version: 3, agents: ['bob'] });
  expect(await outcomeWith(agentKeys.bob)).toBe('success');
  expect(await outcomeWith(tenant.agentKeys.bob)).toBe('HTTP 401');
  expect(await outcomeWith(tenant.agentKeys.ada)).toBe('LOCKED');
  expect((await tenant.api.users.list().toArray()).map(({ email }) => email)).toContain('eve@example.com');
  expect((await tenant.api.config.diff(1, 3)).changes).toEqual([]);
  expect((await tenant.cli('config', 'history')).stdout).toMatch(
    /^3 +\d{4}-\S+ +admin@example\.com +back to 1: \+agents\.bob$/m,
  );
});

test('a long file, which is read in another thread, gets its mistakes and warnings at their lines', async () => {
  const tenant = await createTenant(sharedControlPlane());
  const head = `tenant: ${tenant.slug}\n${'# A long comment.\n'.repeat(5000)}rules:\n  - name: guard\n    then: deny\n`;
  const apply = (rest) => tenant.api.config.apply(head + rest);
  await expect(apply('    whn: "true"\n')).rejects.toMatchObject({ problems: [{ line: 5005 }] });
  await expect(apply('    when: 1 +\n')).rejects.toMatchObject({ problems: [{ line: 5005, column: 11 }] });
  expect(await apply('    when: "true"\n    tools: ["*x"]\n')).toMatchObject({ warnings: [{ line: 5006 }] });
});
