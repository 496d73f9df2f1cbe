import { isolate, sqlMigration } from '../../database/migration.ts';
import type { Module } from '../../module.ts';
import { UnfinishedDeletions } from './deletion.jobs.ts';
import { Tenant } from './tenant.entity.ts';
import { TenantResolver } from './tenant.resolver.ts';

export const tenantsModule: Module = {
  entities: [Tenant],
  resolvers: [TenantResolver],
  jobs: [UnfinishedDeletions],
  migrations: [
    sqlMigration(
      'Tenants1798700000002',
      `CREATE TABLE tenants (
        id uuid PRIMARY KEY,
        slug text COLLATE "C" NOT NULL UNIQUE,
        created_at timestamptz NOT NULL,
        suspended_at timestamptz
      );
      ${isolate('tenants', 'id')}
      CREATE POLICY list_tenants ON tenants FOR SELECT USING (current_setting('toolgate.all_tenants', true) = 'on');`,
    ),
    sqlMigration('TenantDeletion1798700001230', 'ALTER TABLE tenants ADD deleting_since timestamptz'),
  ],
};
