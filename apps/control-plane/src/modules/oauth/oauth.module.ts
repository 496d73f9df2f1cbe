import { isolate, sqlMigration, TENANT_COLUMN } from '../../database/migration.ts';
import type { Module } from '../../module.ts';
import { AuthorizationRequestResolver } from './authorization-request.resolver.ts';
import { OAuthGrant } from './grant.entity.ts';
import { GrantResolver } from './grant.resolver.ts';
import { OAuthHousekeeping } from './oauth.jobs.ts';
import { OAuthRoutes } from './oauth.routes.ts';

export const oauthModule: Module = {
  entities: [OAuthGrant],
  resolvers: [AuthorizationRequestResolver, GrantResolver],
  routes: [OAuthRoutes],
  jobs: [OAuthHousekeeping],
  migrations: [
    sqlMigration(
      'OAuth1798700000140',
      `CREATE TABLE oauth_keys (
        ${TENANT_COLUMN} PRIMARY KEY,
        public_key json NOT NULL,
        encrypted_private_key text NOT NULL,
        provider_issuer text,
        provider_keys json NOT NULL DEFAULT '[]'
      );
      CREATE TABLE oauth_grants (
        ${TENANT_COLUMN},
        id text COLLATE "C" NOT NULL,
        client_id text NOT NULL,
        client_name text NOT NULL,
        agent text,
        user_id text COLLATE "C",
        resource text,
        scope text,
        secret_hash text,
        created_at timestamptz NOT NULL,
        last_used_at timestamptz,
        expires_at timestamptz,
        revoked_at timestamptz,
        PRIMARY KEY (tenant_id, id),
        FOREIGN KEY (tenant_id, user_id) REFERENCES users,
        CHECK ((user_id IS NULL) <> (secret_hash IS NULL))
      );
      CREATE INDEX oauth_grants_user ON oauth_grants (tenant_id, user_id);
      CREATE INDEX oauth_grants_revoked ON oauth_grants (tenant_id, revoked_at) WHERE revoked_at IS NOT NULL;
      CREATE UNIQUE INDEX oauth_grants_secret ON oauth_grants (tenant_id, md5(client_id))
        WHERE secret_hash IS NOT NULL AND revoked_at IS NULL;
      CREATE TABLE oauth_records (
        ${TENANT_COLUMN},
        kind text NOT NULL,
        hash text NOT NULL,
        encrypted_payload text NOT NULL,
        grant_id text COLLATE "C",
        used_at timestamptz,
        expires_at timestamptz NOT NULL,
        PRIMARY KEY (tenant_id, kind, hash),
        FOREIGN KEY (tenant_id, grant_id) REFERENCES oauth_grants ON DELETE CASCADE
      );
      CREATE INDEX oauth_records_grant ON oauth_records (tenant_id, grant_id);
      CREATE INDEX oauth_records_unused ON oauth_records (tenant_id, kind, expires_at) WHERE used_at IS NULL;
      ${isolate('oauth_keys')}
      ${isolate('oauth_grants')}
      ${isolate('oauth_records')}`,
    ),
  ],
};
