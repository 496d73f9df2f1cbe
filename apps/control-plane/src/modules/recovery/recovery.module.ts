import { isolate, sqlMigration, TENANT_COLUMN } from '../../database/migration.ts';
import type { Module } from '../../module.ts';
import { RecoveryResolver } from './recovery.resolver.ts';
import { RecoveryRoutes } from './recovery.routes.ts';
import { TOMBSTONES } from './tombstones.ts';

export const recoveryModule: Module = {
  resolvers: [RecoveryResolver],
  routes: [RecoveryRoutes],
  migrations: [
    sqlMigration(
      'Recovery1798700001100',
      `-- No foreign key: a restored database can hear of a revoked gateway that it never knew.
      CREATE TABLE gateway_leases (
        ${TENANT_COLUMN},
        gateway_id uuid NOT NULL,
        issued bigint NOT NULL DEFAULT 0,
        heard boolean NOT NULL DEFAULT true,
        revoked boolean NOT NULL DEFAULT false,
        PRIMARY KEY (tenant_id, gateway_id)
      );
      -- The tenant's latest recovery.
      CREATE TABLE recoveries (
        ${TENANT_COLUMN} PRIMARY KEY,
        started_at timestamptz NOT NULL,
        accepted_at timestamptz,
        highest_bundle bigint NOT NULL DEFAULT 0,
        taken_back jsonb NOT NULL DEFAULT '[]'
      );
      -- The newest bundle that a group's gateways hold, until the recovery is accepted.
      CREATE TABLE recovery_bundles (
        ${TENANT_COLUMN},
        "group" text NOT NULL,
        serial bigint NOT NULL,
        bundle text NOT NULL,
        PRIMARY KEY (tenant_id, "group")
      );
      ${['gateway_leases', 'recoveries', 'recovery_bundles'].map((table) => isolate(table)).join('')}`,
    ),
    sqlMigration(
      'Superseded1798700002050',
      `CREATE TABLE superseded (
        ${TENANT_COLUMN},
        kind text NOT NULL,
        id text COLLATE "C" NOT NULL,
        at bigint NOT NULL,
        PRIMARY KEY (tenant_id, kind, id)
      );
      ${isolate('superseded')}
      -- People who had been erased, and on whom the restored state still relies.
      ALTER TABLE recoveries ADD to_erase text[] NOT NULL DEFAULT '{}';`,
    ),
    sqlMigration('Tombstones1798700002200', TOMBSTONES),
  ],
};
