import { Toolgate } from '@toolgate/sdk';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startTestPlane } from '../../testing/test-plane.ts';
import { UnfinishedDeletions } from './deletion.jobs.ts';

let plane;
beforeAll(async () => void (plane = await startTestPlane()));
afterAll(() => plane.stop());

const clientOf = (key) => new Toolgate({ url: plane.url, key });

test('a new tenant has an admin with a key, and an empty config', async () => {
  const { tenantId, adminId, adminKey } = await plane.operator.tenants.create({
    slug: 'acme',
    adminEmail: 'ada@example.com',
  });
  const admin = clientOf(adminKey);
  expect(await admin.viewer()).toMatchObject({
    role: 'admin',
    userId: adminId,
    tenant: { id: tenantId, slug: 'acme' },
  });
  expect(await admin.users.get(adminId)).toMatchObject({ email: 'ada@example.com', name: null });
  expect(await admin.config.get()).toEqual({ version: 0, document: { tenant: 'acme' } });
});

test('a slug can be taken once', async () => {
  const create = () => plane.operator.tenants.create({ slug: 'twin', adminEmail: 'ada@example.com' });
  const outcomes = await Promise.allSettled([create(), create(), create()]);
  expect(outcomes.flatMap(({ reason }) => reason?.code ?? [])).toEqual(['ALREADY_EXISTS', 'ALREADY_EXISTS']);
});

test.each([
  ['Bad Slug', 'ada@example.com', /slug/],
  ['halfway', 'not an address', /address/],
])('the slug %j with the admin %j creates nothing', async (slug, adminEmail, message) => {
  await expect(plane.operator.tenants.create({ slug, adminEmail })).rejects.toThrow(message);
  expect(await plane.operator.tenants.list().toArray()).not.toContainEqual(expect.objectContaining({ slug }));
});

test('the operator can let in a tenant that has lost its keys', async () => {
  const { admin, slug, adminId } = await plane.createTenant();
  const [key] = await admin.keys.list().toArray();
  await admin.keys.revoke(key.id, { force: true });
  await expect(admin.viewer()).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });

  const { adminKey } = await plane.operator.tenants.createAdminKey(slug);

  expect((await clientOf(adminKey).viewer()).userId).toBe(adminId);
});

test('rotating the operator key ends the old one', async () => {
  await plane.sql('CREATE DATABASE rotation');
  const { url, operatorKey } = await plane.startReplica({
    databaseUrl: plane.databaseUrl.replace(/postgres$/, 'rotation'),
  });
  const old = new Toolgate({ url, key: operatorKey });
  const rotated = await old.tenants.rotateOperatorKey();
  await expect(old.viewer()).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
  expect((await new Toolgate({ url, key: rotated.operatorKey }).viewer()).role).toBe('operator');
});

test('the deletion of a large tenant that was cut short cannot be undone, and a job finishes it', async () => {
  const acme = await plane.createTenant();
  const id = [acme.tenantId];
  await plane.sql(
    `INSERT INTO users (tenant_id, id, email, origin)
     SELECT $1, 'usr_' || n, n || '@example.com', 'config' FROM generate_series(1, 10200) AS n`,
    id,
  );
  await plane.sql(`UPDATE tenants SET deleting_since = now() - interval '1h', suspended_at = now() WHERE id = $1`, id);
  // The plane's own job may get there first.
  await expect(plane.operator.tenants.resume(acme.slug)).rejects.toThrow(/being deleted|no tenant/);
  await plane.runJob(UnfinishedDeletions);
  const left = 'SELECT FROM tenants WHERE id = $1 UNION ALL SELECT FROM users WHERE tenant_id = $1';
  expect(await plane.sql(left, id)).toEqual([]);
});
