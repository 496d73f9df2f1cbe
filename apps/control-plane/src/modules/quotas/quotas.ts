import { type Config, MAX_DESTINATIONS } from '@toolgate/contracts';

type Source = { inConfig: (config: Config) => object } | { rows: string };

/** What a tenant can have only so many of. Audit events, locks, alerts and consents are never refused for their number. */
export const quotas = {
  servers: { limit: 2000, inConfig: ({ servers }) => servers },
  agents: { limit: 20_000, inConfig: ({ agents }) => agents },
  clients: { limit: 2000, inConfig: ({ clients }) => clients },
  rules: { limit: 10_000, inConfig: ({ rules }) => rules },
  budgets: { limit: 2000, inConfig: ({ budgets }) => budgets },
  destinations: { limit: MAX_DESTINATIONS, inConfig: ({ notifications }) => notifications },
  users: { limit: 100_000, rows: 'users WHERE removed_at IS NULL' },
  keys: {
    limit: 100_000,
    rows: 'keys WHERE revoked_at IS NULL AND (least(expires_at, retires_at) <= now()) IS NOT TRUE',
  },
  gateways: { limit: 10_000, rows: 'gateways WHERE revoked_at IS NULL' },
  enrollmentTokens: { limit: 2000, rows: 'enrollment_tokens WHERE expires_at > now()' },
  secrets: { limit: 10_000, rows: '(SELECT FROM plane_secrets UNION ALL SELECT FROM sealed_secrets) AS secrets' },
} satisfies Record<string, { limit: number } & Source>;

export type QuotaName = keyof typeof quotas;

export const quotaNames = Object.keys(quotas) as QuotaName[];
