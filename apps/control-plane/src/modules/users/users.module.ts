import { isolate, sqlMigration, TENANT_COLUMN } from '../../database/migration.ts';
import type { Module } from '../../module.ts';
import { UserRow } from './user.entity.ts';
import { UserResolver } from './user.resolver.ts';

export const usersModule: Module = {
  entities: [UserRow],
  resolvers: [UserResolver],
  migrations: [
    sqlMigration(
      'Users1798700000005',
      `CREATE TABLE users (
        ${TENANT_COLUMN},
        id text COLLATE "C" NOT NULL,
        name text,
        email text NOT NULL,
        origin text NOT NULL,
        status text NOT NULL DEFAULT 'active',
        role text,
        within text[],
        groups text[] NOT NULL DEFAULT '{}',
        issuer text,
        subject text,
        email_verified boolean NOT NULL DEFAULT true,
        password_hash text,
        epoch integer NOT NULL DEFAULT 0,
        revoked_before timestamptz,
        created_at timestamptz NOT NULL DEFAULT now(),
        removed_at timestamptz,
        PRIMARY KEY (tenant_id, id)
      );
      CREATE UNIQUE INDEX users_name ON users (tenant_id, name) WHERE removed_at IS NULL;
      CREATE UNIQUE INDEX users_subject ON users (tenant_id, issuer, subject);
      CREATE INDEX users_email ON users (tenant_id, lower(email));
      CREATE INDEX users_revoked ON users (tenant_id) WHERE revoked_before IS NOT NULL;
      ${isolate('users')}`,
    ),
    sqlMigration(
      'UserAccounts1798700002100',
      `ALTER TABLE users ADD COLUMN account text;
      CREATE INDEX users_account ON users (tenant_id, issuer, account);`,
    ),
  ],
};
