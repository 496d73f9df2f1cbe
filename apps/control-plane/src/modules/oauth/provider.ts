import { timingSafeEqual } from 'node:crypto';
import { clientAuthMethods, endpointOfResource, oauthPaths } from '@toolgate/contracts';
import { createKey, hashKey, type PrivateKey } from '@toolgate/signing';
import Provider, { type Configuration, errors, interactionPolicy, type KoaContextWithOIDC } from 'oidc-provider';
import type { AdapterService } from './adapter.service.ts';
import type { GrantService } from './grant.service.ts';
import type { Site } from './issuer.ts';
import { lifetimes } from './lifetimes.ts';
import type { TokenAccessService, OwnClaims } from './token-access.service.ts';

export interface ProviderSetup extends Site {
  key: PrivateKey;
  fetch(url: string): Promise<Response>;
  adapters: AdapterService;
  access: TokenAccessService;
  grants: GrantService;
}

/** Every request is put to the person. Anyone can claim to be a client that redirects to a loopback address. */
const askEveryTime = () =>
  new interactionPolicy.Prompt(
    { name: 'consent', requestable: true },
    ({ oidc }) => ({ clientName: oidc.client?.clientName }),
    new interactionPolicy.Check('undecided', 'the person must agree', ({ oidc }) => !oidc.result),
  );

function resourceIndicators({ tenant, issuer, access }: ProviderSetup) {
  return {
    enabled: true,
    // Clients of revision 2025-03-26 name no resource.
    defaultResource: () => issuer,
    async getResourceServerInfo({ oidc }: KoaContextWithOIDC, resource: string) {
      // A refresh must work while the gateway is between two starts, so a granted resource is not checked again.
      if (resource !== issuer && !oidc.entities.Grant && !(await access.isGatewayEndpoint(tenant, resource))) {
        throw new errors.InvalidTarget(
          'No gateway of this tenant has this address. If it is right, start the gateway with --public-url.',
        );
      }
      const scope = oidc.entities.Grant?.getResourceScope(resource) ?? (oidc.params!.scope as string);
      return { scope, accessTokenFormat: 'jwt', jwt: { sign: { alg: 'EdDSA' } } } as const;
    },
  };
}

function tokenClaims({ tenant, access, grants }: ProviderSetup): Configuration {
  async function ofClient({ oidc: { client, params } }: KoaContextWithOIDC): Promise<OwnClaims> {
    const secret = await grants.secretOf(tenant, client!.clientId);
    const { agent = secret?.agent } = endpointOfResource(String(params!.resource)) ?? {};
    if (agent !== secret?.agent) throw new errors.InvalidTarget('This client acts as another agent.');
    const claims = secret && secret.secretHash === client!.clientSecret && (await access.claimsFor(tenant, secret));
    if (!claims) throw new errors.UnauthorizedClient('This client may not act as its agent at present.');
    return claims;
  }
  return {
    async findAccount(_ctx, accountId, source) {
      const account = { accountId, claims: () => ({ sub: accountId }) };
      if (!source) return account;
      // Decided here, before a refresh token is spent, so that a passing refusal does not cost the sign-in.
      const grant = await grants.working(tenant, source.grantId!);
      const own = grant && (await access.claimsFor(tenant, grant));
      return own && { ...account, own };
    },
    extraTokenClaims: async (ctx, { kind }) =>
      kind === 'ClientCredentials' ? ofClient(ctx) : (ctx.oidc.account!.own as OwnClaims),
  };
}

/** One tenant's authorization server. It holds no state of its own, so any replica can answer any request. */
export function createProvider(setup: ProviderSetup): Provider {
  const { tenant, issuer, key, adapters, access } = setup;
  const { pathname } = new URL(issuer);
  const off = { enabled: false };
  const provider = new Provider(issuer, {
    ...tokenClaims(setup),
    adapter: (kind) => adapters.adapter(tenant, kind, () => new errors.InvalidGrant('already used')),
    jwks: { keys: [key] },
    cookies: { keys: [hashKey(`cookies ${key.d}`)] },
    routes: Object.fromEntries(Object.entries(oauthPaths).map(([name, path]) => [name, pathname + path])),
    responseTypes: ['code'],
    clientAuthMethods: [...clientAuthMethods],
    clientDefaults: { id_token_signed_response_alg: 'EdDSA' },
    clientBasedCORS: () => false,
    pkce: { required: () => true },
    interactions: { policy: [askEveryTime()], url: (_ctx, { uid }) => setup.consentUrl({ request: uid }) },
    renderError: (ctx, { error }) => ctx.redirect(setup.consentUrl({ error })),
    fetch: (url) => setup.fetch(url as string),
    expiresWithSession: () => false,
    issueRefreshToken: () => true,
    rotateRefreshToken: true,
    ttl: {
      AccessToken: lifetimes.accessToken,
      ClientCredentials: lifetimes.accessToken,
      AuthorizationCode: lifetimes.code,
      RefreshToken: lifetimes.refreshToken,
      Grant: lifetimes.refreshToken,
      Interaction: lifetimes.request,
      Session: lifetimes.code,
    },
    features: {
      resourceIndicators: resourceIndicators(setup),
      clientCredentials: { enabled: true },
      registration: { enabled: true, issueRegistrationAccessToken: false, secretFactory: () => createKey('client') },
      clientIdMetadataDocument: {
        enabled: true,
        ack: 'draft-03',
        allowFetch: (_ctx, id) => access.admits(tenant, id),
        allowClient: (_ctx, { clientId }) => access.admits(tenant, clientId),
        cacheDuration: { min: 60, max: 3600 },
      },
      revocation: { enabled: true, allowedPolicy: (_ctx, client, token) => token.clientId === client.clientId },
      devInteractions: off,
      dPoP: off,
      pushedAuthorizationRequests: off,
      rpInitiatedLogout: off,
      userinfo: off,
    },
  });
  provider.proxy = true;
  // A client's stored secret is its hash.
  provider.Client.prototype.compareClientSecret = function (given) {
    return timingSafeEqual(Buffer.from(hashKey(given)), Buffer.from(this.clientSecret!));
  };
  return provider;
}
