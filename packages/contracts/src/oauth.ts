import { z } from 'zod';
import { personFacts } from './principal.ts';

/** The scope that narrows nothing. A client that knows only an agent's URL asks for it. */
export const GENERAL_SCOPE = 'toolgate';

/** What clients ask for out of habit. None of these says anything about tools. */
const identityScopes = new Set(['openid', 'offline_access', 'profile', 'email', 'groups', '']);

/** The scopes to which a `scope` value narrows access, or undefined if it narrows nothing. */
export function narrowingOf(scope: string | undefined, ignored: string[] = []): string[] | undefined {
  const scopes = [...new Set(scope?.split(' '))].filter((each) => !identityScopes.has(each) && !ignored.includes(each));
  return scopes.length === 0 || scopes.includes(GENERAL_SCOPE) ? undefined : scopes;
}

/** One of a gateway's MCP endpoints: `/mcp`, with an agent before it, a server after it, both or neither. */
export interface McpEndpoint {
  agent: string | undefined;
  server: string | undefined;
}

const endpointPath = /^(?:\/agents\/([\w.-]+))?\/mcp(?:\/([\w-]+))?\/?(?:\?|$)/;

export function endpointAt(path: string): McpEndpoint | undefined {
  const found = endpointPath.exec(path);
  return found ? { agent: found[1], server: found[2] } : undefined;
}

export const pathOf = ({ agent, server }: Partial<McpEndpoint>): string =>
  `${agent === undefined ? '' : `/agents/${agent}`}/mcp${server === undefined ? '' : `/${server}`}`;

/** What an RFC 8707 resource names. A bare origin stands for its `/mcp`. */
export function endpointOfResource(resource: string): (McpEndpoint & { origin: string }) | undefined {
  const url = URL.parse(resource);
  const endpoint = url && endpointAt(url.pathname === '/' ? '/mcp' : url.pathname);
  return endpoint ? { ...endpoint, origin: url.origin } : undefined;
}

/** The claims of an access token from a tenant's authorization server. */
export const accessTokenClaims = z.object({
  iss: z.string(),
  /** An endpoint of a gateway. The issuer itself, for a client that named none: then any of the tenant's gateways. */
  aud: z.string(),
  exp: z.number(),
  scope: z.string().optional(),
  client_id: z.string(),
  agent: z.string(),
  /** Revoked as a key is, by its id in the lease. */
  grant: z.string(),
  /** `iat` in milliseconds, so that a token renewed in the second of a revocation is told from the one it replaces. */
  issued_at: z.number(),
  /** Absent for client credentials. */
  person: personFacts.optional(),
});
export type AccessTokenClaims = z.output<typeof accessTokenClaims>;

/** A public key of the tenant's own identity provider. */
export const providerKey = z.object({
  kty: z.enum(['RSA', 'EC', 'OKP']),
  use: z.literal('sig').optional(),
  kid: z.string().optional(),
  alg: z.string().optional(),
  crv: z.string().optional(),
  n: z.string().optional(),
  e: z.string().optional(),
  x: z.string().optional(),
  y: z.string().optional(),
});
export type ProviderKey = z.output<typeof providerKey>;

type Claims = Record<string, unknown>;

/** A claim's name may itself hold dots, as a URL does. */
export const claimAt = (claims: Claims, name: string): unknown =>
  claims[name] ?? name.split('.').reduce<unknown>((value, key) => (value as Claims | undefined)?.[key], claims);

export const groupsIn = (claims: Claims, groupsClaim: string): string[] =>
  [claimAt(claims, groupsClaim)].flat().filter((group): group is string => typeof group === 'string' && group !== '');

/**
 * What names a person's account in every token of their provider. `sub` does not: Entra ID gives each application its
 * own, and an Okta access token has the login there. Undefined for a token of Entra ID that lacks the `profile` claims.
 */
export function accountIn({ iss, sub, uti, tid, oid, cid, uid }: Claims): string | undefined {
  // Elsewhere `oid` can be an organisation, so it counts only with Entra ID's token id or form of issuer.
  if (uti || String(iss).endsWith(`/${String(tid)}/v2.0`))
    return typeof tid === 'string' && typeof oid === 'string' ? `${tid}/${oid}` : undefined;
  return cid && typeof uid === 'string' && uid.startsWith('00u') ? uid : String(sub);
}

/** Below the issuer's URL. */
export const oauthPaths = {
  authorization: '/authorize',
  token: '/token',
  registration: '/register',
  revocation: '/revoke',
  jwks: '/jwks',
} as const;

export const clientAuthMethods = ['none', 'client_secret_basic', 'client_secret_post', 'private_key_jwt'] as const;

/** RFC 8414. A gateway serves it too, because clients of revision 2025-03-26 look for it there. */
export const authorizationServerMetadata = (issuer: string) => ({
  issuer,
  authorization_endpoint: issuer + oauthPaths.authorization,
  token_endpoint: issuer + oauthPaths.token,
  registration_endpoint: issuer + oauthPaths.registration,
  revocation_endpoint: issuer + oauthPaths.revocation,
  jwks_uri: issuer + oauthPaths.jwks,
  scopes_supported: [GENERAL_SCOPE],
  response_types_supported: ['code'],
  response_modes_supported: ['query'],
  grant_types_supported: ['authorization_code', 'refresh_token', 'client_credentials'],
  code_challenge_methods_supported: ['S256'],
  token_endpoint_auth_methods_supported: clientAuthMethods,
  token_endpoint_auth_signing_alg_values_supported: ['RS256', 'PS256', 'ES256', 'EdDSA'],
  authorization_response_iss_parameter_supported: true,
  client_id_metadata_document_supported: true,
  // Clients that read this as OpenID discovery insist on these two.
  subject_types_supported: ['public'],
  id_token_signing_alg_values_supported: ['EdDSA'],
});
