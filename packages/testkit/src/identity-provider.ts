import { generateKeyPairSync, hash, randomUUID } from 'node:crypto';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { Toolgate } from '@toolgate/sdk';
import type { Configuration, Provider } from 'oidc-provider';
import type { Page } from 'playwright-core';
import { Loopback } from './loopback.ts';
import { postAuth } from './people.ts';

export interface ProviderAccount {
  email: string;
  /** True unless given. */
  emailVerified?: boolean;
  groups?: string[];
  disabled?: boolean;
  /** Their refresh tokens are turned down, in Keycloak's words. */
  expired?: boolean;
  claims?: Record<string, unknown>;
}

const loginPage = `<!doctype html><title>Test provider</title>
<form method="post"><label>Account <input name="account" autofocus></label><button>Continue</button></form>`;

/** A real OpenID provider on loopback. Change `accounts` at any time; the key is the subject. */
export class IdentityProvider implements AsyncDisposable {
  readonly clientId = 'toolgate';
  readonly clientSecret = randomUUID();
  /** Stop and start it to make an outage. */
  readonly server = new Loopback(createServer((request, response) => void this.handle(request, response)));
  issuer!: string;
  provider!: Provider;

  constructor(readonly accounts: Record<string, ProviderAccount>) {}

  async start(redirectUris: string[], overrides: Configuration): Promise<this> {
    const { Provider, errors } = await import('oidc-provider');
    this.issuer = `http://127.0.0.1:${(await this.server.start()).port}`;
    const key = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' });
    const lifetimes = ['AccessToken', 'IdToken', 'RefreshToken', 'Grant', 'Session', 'Interaction'];
    this.provider = new Provider(this.issuer, {
      clients: [
        {
          client_id: this.clientId,
          client_secret: this.clientSecret,
          redirect_uris: redirectUris,
          grant_types: ['authorization_code', 'refresh_token'],
        },
      ],
      jwks: { keys: [key] },
      cookies: {
        keys: [randomUUID()],
        names: { session: 'idp_session', interaction: 'idp_interaction', resume: 'idp_resume' },
      },
      claims: {
        openid: ['sub'],
        email: ['email', 'email_verified'],
        profile: ['name', 'realm_access'],
        groups: ['groups'],
      },
      ttl: Object.fromEntries(lifetimes.map((kind) => [kind, 3600])),
      rotateRefreshToken: true,
      findAccount: (_context, sub, token) => {
        if (token && this.accounts[sub]?.expired)
          throw new errors.CustomOIDCProviderError('invalid_grant', 'Token is not active');
        const claims = this.claimsOf(sub);
        return claims && { accountId: sub, claims: () => claims };
      },
      extraTokenClaims: (_context, token) => ('accountId' in token ? this.claimsOf(token.accountId) : undefined),
      features: {
        devInteractions: { enabled: false },
        resourceIndicators: {
          enabled: true,
          useGrantedResource: () => true,
          getResourceServerInfo: (_context, audience) => ({ audience, scope: '', accessTokenFormat: 'jwt' }),
        },
      },
      ...overrides,
    });
    // A test's tenant is made after its provider, and each has a callback of its own.
    this.provider.Client.prototype.redirectUriAllowed = (uri) =>
      redirectUris.some((each) => uri === each || uri.startsWith(`${each}/`));
    return this;
  }

  /** The `identity` of a config. Its secret is `clientSecret`, under the name OIDC_SECRET. */
  config(roles: Record<string, string>) {
    return { issuer: this.issuer, clientId: this.clientId, clientSecret: { secret: 'OIDC_SECRET' }, roles };
  }

  /** Fills in the login page that the browser is on, or on its way to. */
  async logIn(page: Page, account: string): Promise<void> {
    await page.getByLabel('Account', { exact: true }).fill(account);
    await page.getByRole('button', { name: 'Continue', exact: true }).click();
  }

  /** Signs in to a tenant's console without a browser. Undefined if that gives no session. */
  async signIn({ url, slug }: { url: string; slug: string }, account: string) {
    const cookies = new Map<string, string>();
    let response = await postAuth(url, 'provider', { tenant: slug });
    let next = new URL(((await response.json()) as { url: string }).url);
    for (;;) {
      for (const [pair] of response.headers.getSetCookie().map((each) => each.split(';')))
        cookies.set(pair!.split('=')[0]!, pair!);
      const headers = { cookie: [...cookies.values()].join('; '), origin: url };
      if (next.origin !== this.issuer && !next.pathname.startsWith('/auth/callback/'))
        return next.pathname === '/' ? new Toolgate({ url, headers }) : undefined;
      const form = next.pathname.startsWith('/interaction/') && { method: 'POST', body: `account=${account}` };
      response = await fetch(next, { headers: { cookie: headers.cookie }, redirect: 'manual', ...form });
      next = new URL(response.headers.get('location')!, next);
    }
  }

  /** A JWT access token, as a client would get it by asking for this resource. */
  async accessToken(accountId: string, audience: string, { scope = '', expiresIn = 3600 } = {}): Promise<string> {
    const client = (await this.provider.Client.find(this.clientId))!;
    const resourceServer = new this.provider.ResourceServer(audience, { audience, scope, accessTokenFormat: 'jwt' });
    const grant = { grantId: randomUUID(), gty: 'authorization_code' };
    return new this.provider.AccessToken({ ...grant, accountId, client, scope, expiresIn, resourceServer }).save();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.server.stop();
  }

  private claimsOf(sub: string) {
    const account = this.accounts[sub];
    if (!account || account.disabled) return undefined;
    const { email, emailVerified = true, groups = [], claims } = account;
    return { sub, email, email_verified: emailVerified, groups, ...claims };
  }

  private async handle(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    if (!request.url?.startsWith('/interaction/')) return this.provider.callback()(request, response);
    if (request.method === 'GET') return response.setHeader('content-type', 'text/html').end(loginPage);

    const { params } = await this.provider.interactionDetails(request, response);
    const accountId = new URLSearchParams(await text(request)).get('account') ?? '';
    if (!this.claimsOf(accountId))
      return this.provider.interactionFinished(request, response, { error: 'access_denied' });
    const grant = new this.provider.Grant({ accountId, clientId: params.client_id as string });
    grant.addOIDCScope(params.scope as string);
    return this.provider.interactionFinished(request, response, {
      login: { accountId },
      consent: { grantId: await grant.save() },
    });
  }
}

const pairwise = (account: string, application: string) => hash('sha256', `${account} ${application}`, 'base64url');

/**
 * Overrides that make it name people as Entra ID does: each application gets a `sub` of its own, and the `oid` and `tid`
 * among an account's claims reach an ID token only with the scope `profile`.
 */
export const likeEntra: Configuration = {
  discovery: { msgraph_host: 'graph.example.com' },
  subjectTypes: ['pairwise'],
  pairwiseIdentifier: (_context, account, { clientId }) => pairwise(account, clientId),
  conformIdTokenClaims: false,
  claims: { openid: ['sub', 'uti', 'groups'], profile: ['oid', 'tid'], email: ['email', 'xms_edov'] },
  issueRefreshToken: () => true,
  expiresWithSession: () => false,
  formats: {
    customizers: {
      jwt(_context, _token, jwt) {
        const { sub, aud } = jwt.payload as { sub: string; aud: string };
        Object.assign(jwt.payload, { sub: pairwise(sub, aud), email_verified: undefined });
      },
    },
  },
};

/** `planeUrl` is the control plane that signs people in through it. */
export const startIdentityProvider = (
  planeUrl: string,
  accounts: Record<string, ProviderAccount>,
  { redirectUris = [], ...overrides }: Configuration & { redirectUris?: string[] } = {},
): Promise<IdentityProvider> =>
  new IdentityProvider(accounts).start([`${planeUrl}/auth/callback`, ...redirectUris], overrides);
