import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { type Role, Toolgate } from '@toolgate/sdk';
import { Telemetry } from '@toolgate/telemetry';
import '@toolgate/testkit/cheap-passwords';
import { copyDatabase } from '@toolgate/testkit/database-template';
import { acceptInvitation } from '@toolgate/testkit/people';
import pg from 'pg';
import { pino } from 'pino';
import { type ControlPlaneOptions, startControlPlane } from '../index.ts';
import { startPrivatePostgres } from '../private-postgres/index.ts';
import { type Class, Container } from '../container.ts';
import { Notifications } from '../database/notifications.ts';
import { Runtime } from '../runtime.ts';
import { Settings } from '../settings.ts';
import { migrate, openStore } from '../store.ts';
import { Vault } from '../vault.ts';
import { SyncClient } from './sync-client.ts';

export async function runSql(url: string, text: string, parameters?: unknown[]) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(text, parameters).finally(() => client.end())).rows;
}

/** A control plane in this process, on a PostgreSQL of its own. One serves a whole test file: each test makes a tenant. */
export async function startTestPlane(options: Partial<ControlPlaneOptions> = {}) {
  const dataDir = await mkdtemp(path.join(tmpdir(), 'toolgate-plane-'));
  const logged: string[] = [];
  const log = pino({}, { write: (line) => void logged.push(line) });
  await copyDatabase('source', (draft) => migrate({ dataDir: draft, log: pino({ enabled: false }) }), dataDir);
  const postgres = await startPrivatePostgres({ dir: path.join(dataDir, 'postgres'), log });
  const superuser = new pg.Pool({ connectionString: postgres.url }).on('error', () => {});
  const replicas: { stop(): Promise<void> }[] = [];

  /** Another control plane, by default on the same database. */
  async function startReplica(overrides: Partial<ControlPlaneOptions> = {}) {
    const defaults = { dataDir, host: '127.0.0.1', port: 0, databaseUrl: postgres.url, log };
    const replica = await startControlPlane({ ...defaults, ...options, ...overrides });
    replicas.push(replica);
    return replica;
  }

  const { url, operatorKey } = await startReplica();
  const operator = new Toolgate({ url, key: operatorKey! });

  return {
    url,
    dataDir,
    databaseUrl: postgres.url,
    operatorKey: operatorKey!,
    operator,
    logged,
    startReplica,
    stopFirst: () => replicas[0]!.stop(),
    operatorAt: (replica: string) => new Toolgate({ url: replica, key: operatorKey! }),

    /** Runs a statement as the superuser, who sees every tenant's rows. */
    sql: async (text: string, parameters?: unknown[]) => (await superuser.query(text, parameters)).rows,

    /** Holds what the statement locks, until the client that it gives is ended. */
    async holdLock(statement: string, parameters?: unknown[]) {
      const client = new pg.Client(postgres.url);
      await client.connect();
      await client.query('BEGIN');
      await client.query(statement, parameters);
      return client;
    },

    /** Runs a job, or one task of a backlog, once and now. */
    async runJob<Given extends unknown[]>(job: Class<{ run(...task: Given): Promise<void> }>, ...task: Given) {
      const store = await openStore({ dataDir, databaseUrl: postgres.url, log });
      const notifications = await Notifications.listen(postgres.url, log);
      try {
        const container = new Container();
        const vault = await Vault.open(store.database, dataDir, options.encryptionKey);
        container.provide(
          store.database,
          notifications,
          vault,
          new Runtime(log, new AbortController().signal),
          new Telemetry(log),
          new Settings({ allowPrivateHosts: options.allowPrivateHosts }),
        );
        await container.get(job).run(...task);
      } finally {
        await Promise.all([notifications.stop(), store.stop()]);
      }
    },

    async createTenant() {
      const slug = `t-${randomUUID().slice(0, 8)}`;
      const created = await operator.tenants.create({ slug, adminEmail: `admin@${slug}.example.com` });
      const admin = new Toolgate({ url, key: created.adminKey });
      return {
        ...created,
        admin,
        /** Applies a config, given without its `tenant`. */
        apply: (config: object) => admin.config.apply(JSON.stringify({ tenant: slug, ...config })),
        /** Invites someone, by address or name in the config, and signs them in. */
        signIn: async (user: string, role?: Role) => acceptInvitation((await admin.users.invite(user, { role })).url),
        enroll: async (group?: string) =>
          SyncClient.enroll((await admin.gateways.enroll({ name: 'edge', group })).token),
      };
    },

    async stop() {
      await Promise.all(replicas.map((replica) => replica.stop()));
      await superuser.end();
      await postgres.stop();
      await rm(dataDir, { recursive: true, force: true });
    },
  };
}
