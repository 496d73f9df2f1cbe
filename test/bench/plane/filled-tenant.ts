import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { NOTIFICATIONS } from '@toolgate/contracts';
import { Toolgate } from '@toolgate/sdk';
import { sealingKeyOf } from '@toolgate/signing';
import { acceptInvitation, type ControlPlane, createTenant, OAuthClient, until } from '@toolgate/testkit';
import type pg from 'pg';
import { stringify } from 'yaml';
import { AuditShipper } from '../../../apps/control-plane/src/testing/audit-shipper.ts';
import { discovered, SyncClient } from '../../../apps/control-plane/src/testing/sync-client.ts';
import { largeLog } from '../large-log.ts';
import type { StandIns } from './stand-ins.ts';

const TOOLS_PER_SERVER = 100;
const BATCH = 2000;

/** An admin who is signed in. */
export const PERSON = 'person@example.com';

const times = <T>(count: number, value: (index: number) => T): T[] =>
  Array.from({ length: count }, (_, index) => value(index));
const numbered = <T>(count: number, prefix: string, value: (index: number) => T) =>
  Object.fromEntries(times(count, (index) => [`${prefix}${index}`, value(index)]));

export const serverEntry = { url: 'https://example.com/mcp', tools: { '*': { risk: 'low', scopes: ['read'] } } };
// oxlint-disable-next-line unicorn/no-thenable -- the key's name in toolgate.yaml
export const ruleEntry = (tool: string, limit: number) => ({ tools: [tool], when: `args.n > ${limit}`, then: 'deny' });

const configOf = (size: number, { notes, hook }: StandIns) => ({
  servers: {
    notes: notes.config({ auth: { delegated: {} } }),
    ...numbered(Math.ceil(size / TOOLS_PER_SERVER), 'server', () => serverEntry),
  },
  users: numbered(size, 'user', (index) => ({ email: `user${index}@example.com` })),
  agents: {
    portal: {},
    desk: { users: ['*'], scopes: ['read'] },
    ...numbered(size, 'agent', () => ({ scopes: ['read'] })),
  },
  clients: { batch: { agent: 'portal' } },
  notifications: { hook: { type: 'webhook', url: hook.url, signingKey: { secret: 'HOOK' }, events: [] } },
  rules: times(size, (index) => ({
    name: `rule${index}`,
    ...ruleEntry(`server${Math.floor(index / TOOLS_PER_SERVER)}__tool${index % TOOLS_PER_SERVER}`, index),
  })),
});

/** Tables in which one row, made through the API, is copied: with the columns in which copy `n` differs. */
const nextId = `'id', left(id, -5) || lpad(n::text, 5, '0')`;
const copied = {
  // Silent already, or each would raise an alert in the middle of a long run.
  gateways: `'id', gen_random_uuid(), 'name', name || n, 'token_hash', n, 'online_until', null, 'silent_since', now()`,
  enrollment_tokens: `'id', gen_random_uuid(), 'name', name || n, 'hash', n`,
  locks: `${nextId}, 'agent', 'agent' || n`,
  approvals: `${nextId}, 'call_key', n`,
  consents: nextId,
  alerts: `${nextId}, 'revision', revision + n, 'status', 'open', 'closed_at', null`,
  alert_suppressions: nextId,
  legal_holds: nextId,
  oauth_grants: nextId,
};

export type FilledTenant = Awaited<ReturnType<typeof fillTenant>>;

/** A tenant with about `size` of everything that has a list, but one server for each hundred tools. */
export async function fillTenant(plane: ControlPlane, database: pg.Client, standIns: StandIns, size: number) {
  const tenant = await createTenant(plane);
  const { api } = tenant;
  const operator = new Toolgate({ url: plane.url, key: plane.operatorKey });
  await operator.tenants.setQuotas(tenant.slug, { rules: 2 * size, gateways: 4 * size, enrollmentTokens: 4 * size });
  const config = configOf(size, standIns);
  const yaml = stringify({ tenant: tenant.slug, ...config }, { aliasDuplicateObjects: false });
  await api.config.apply(yaml);
  const value = `whsec_${randomBytes(24).toString('base64')}`;
  await api.planeSecrets.set({ name: 'HOOK', origin: NOTIFICATIONS, value });
  // At a name, for the sake of passkeys.
  const session = await acceptInvitation(
    (await api.users.invite(PERSON, { role: 'admin' })).url.replace('127.0.0.1', 'localhost'),
  );

  const gateway = await SyncClient.enroll(await tenant.enroll('edge'));
  gateway.status.sealingKey = sealingKeyOf(generateKeyPairSync('x25519').publicKey.export({ format: 'jwk' }).x!);
  await gateway.poll();
  const tools = times(Math.min(size, TOOLS_PER_SERVER), (index) => discovered(`tool${index}`));
  for (const server of Object.keys(config.servers).filter((name) => name !== 'notes'))
    await gateway.report(server, tools);

  await tenant.enroll('spare');
  await api.locks.lock({ agent: 'agent0' }, { waitMs: 0 });
  await api.approvals.approve((await gateway.askApproval()).id);
  await api.request('mutation { placeLegalHold(reason: "Benchmark") { ok { id } } }');
  const client = new OAuthClient(`${tenant.url}/oauth/${tenant.slug}`);
  await client.register();
  await client.authorize(session, 'desk', {});
  const shipper = new AuditShipper(gateway);
  await shipper.ship([{ event: 'audit.chain.broken', createdAt: new Date().toISOString() }]);
  const alert = await until('an alert', async () => (await api.alerts.list().toArray())[0] ?? false, 120_000);
  await api.alerts.suppress(alert.id, '1d');

  for (const [table, changes] of Object.entries(copied)) {
    await database.query(
      `INSERT INTO ${table} SELECT copy.*
       FROM (SELECT * FROM ${table} WHERE tenant_id = $1 LIMIT 1) AS original, generate_series(1, $2) AS n,
            jsonb_populate_record(NULL::${table}, to_jsonb(original) || jsonb_build_object(${changes})) AS copy`,
      [tenant.id, size - 1],
    );
  }
  const eventAt = largeLog(size, Date.now(), tenant.id);
  for (let first = 0; first < size; first += BATCH) {
    await shipper.ship(times(Math.min(BATCH, size - first), (index) => eventAt(first + index, 1, gateway.id)));
  }
  const { nodes } = (
    await api.alerts
      .list({ status: ['open'] }, 1)
      .pages()
      .next()
  ).value as { nodes: { id: string }[] };
  /** `$1` is the tenant's id. */
  const sql = async (text: string, ...values: string[]) =>
    (await database.query<{ id: string }>(text, [tenant.id, ...values])).rows;
  return {
    tenant,
    api,
    operator,
    session,
    client,
    standIns,
    database,
    sql,
    yaml,
    gateway,
    size,
    alertId: nodes[0]!.id,
  };
}
