import { z } from 'zod';
import { registeredItem } from './catalog.ts';
import { configSchema } from './config/config.ts';
import { FEATURES } from './features.ts';
import { leasedLock } from './locks.ts';
import { providerKey } from './oauth.ts';

/** Carried by every signed statement and sync message, because gateways upgrade later than the control plane. */
export const FORMAT = 1;
export const format = z.literal(FORMAT);

export const publicKey = z.object({ kty: z.literal('OKP'), crv: z.literal('Ed25519'), x: z.string().max(64) });
/** The statements that led up to a key, oldest first. */
export const successions = z.array(z.string()).optional();
export type PublicKey = z.output<typeof publicKey>;

/** Milliseconds since 1970, by the control plane's clock. */
const instant = z.number();

const agentKey = z.object({
  id: z.string(),
  /** See `hashKey`. */
  hash: z.string(),
  agent: z.string(),
  expiresAt: instant.nullable(),
});
export type AgentKey = z.output<typeof agentKey>;

/** All that one group of gateways needs to decide calls. Signed by the tenant's key. */
export const bundleSchema = z.object({
  format,
  tenantId: z.string(),
  group: z.string(),
  /** Rises with every change to the config, keys or registry. */
  serial: z.int().nonnegative(),
  expiresAt: instant,
  configVersion: z.int().nonnegative(),
  /** The features that it uses. Other unknown fields are ignored, but for those of `config`. */
  requires: z
    .array(
      z
        .string()
        .refine((name) => FEATURES.includes(name), { error: ({ input }) => `It needs the feature "${String(input)}"` }),
    )
    .default([]),
  /** Holds only this group's servers. */
  config: configSchema,
  /** The random ids by which audit events name the config's users. */
  users: z.array(z.object({ name: z.string(), id: z.string() })),
  keys: z.array(agentKey),
  items: z.array(registeredItem),
  /** Only the group's gateways can open them. */
  secrets: z.array(z.object({ name: z.string(), sealed: z.string() })).default([]),
  /** What verifies access tokens: the keys of the tenant's authorization server, and of its identity provider. */
  oauth: z
    .object({ keys: z.array(publicKey), providerKeys: z.array(providerKey) })
    .default({ keys: [], providerKeys: [] }),
});
export type BundleDocument = z.input<typeof bundleSchema>;
export type Bundle = z.output<typeof bundleSchema>;

const ids = z.array(z.string()).default([]);

/** `id` is the person's or, for a step-up method, its own. `kind` is open, as a gateway must take a newer lease too. */
const superseded = z.object({ kind: z.string(), id: z.string(), at: instant });

/** The small statement in every answer to a poll. It applies even when the bundle is refused. */
export const leaseSchema = z.object({
  format,
  tenantId: z.uuid(),
  gatewayId: z.uuid(),
  /** The poll's own nonce, so that an old lease cannot be played back to turn the clock back. */
  nonce: z.string(),
  /** Counts this gateway's leases. */
  number: z.int().default(0),
  /** These three are for a restored control plane, which takes them back from the lease. */
  holder: z.object({ name: z.string(), group: z.string(), publicKey, successions }).optional(),
  successions,
  withdrawn: z
    .object({
      personalKeys: ids,
      gateways: ids,
      users: ids,
      erased: ids,
      clientSecretsExcept: ids,
      superseded: z.array(superseded).default([]),
      operatorKeysBefore: instant.default(0),
    })
    .prefault({}),
  issuedAt: instant,
  /** Keeps the bundle with this serial in force for longer. Null while the group has no bundle. */
  renews: z.object({ serial: z.int(), expiresAt: instant }).nullable(),
  /** Of the tenant's authorization server. It follows the control plane's address, which no serial counts. */
  issuer: z.string().optional(),
  /** This gateway must stop for good. */
  revoked: z.boolean().optional(),
  /** The gateway is to replace this key of its own, if it still has it. */
  replaceKey: publicKey.optional(),
  /** Rises whenever a list below changes. */
  revocationSerial: z.int().nonnegative(),
  /** All that are in force. */
  locks: z.array(leasedLock),
  /** Agent keys and OAuth grants that were revoked, or whose life was cut short, and when each stops working. */
  revokedKeys: z.array(z.object({ id: z.string(), from: instant })),
  /** People's grants at servers that have lately ended. */
  endedGrants: z.array(z.string()).default([]),
  /** People whose tokens are void if they were issued before that instant. */
  revokedUsers: z.array(z.object({ id: z.string(), before: instant })).default([]),
});
export type Lease = z.output<typeof leaseSchema>;
