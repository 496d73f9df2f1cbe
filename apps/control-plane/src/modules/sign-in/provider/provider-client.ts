import { claimAt, type Config, messageOf, ToolgateError } from '@toolgate/contracts';
import { basicAuthOf } from '@toolgate/oauth-client';
import * as oidc from 'openid-client';
import type { OutboundService } from '../../../outbound/outbound.service.ts';
import type { ProviderIdentity } from '../../users/user.types.ts';
import { type Claims, identityFrom } from './claims.ts';

export type Identity = NonNullable<Config['identity']>;
type Tokens = oidc.TokenEndpointResponse & oidc.TokenEndpointResponseHelpers;

/** The secrets of one sign-in, which only the browser that began it holds. */
export interface Challenge {
  state: string;
  nonce: string;
  verifier: string;
}

/** Turns what the library throws into what a person can act on. The code is the provider's own, if it gave one. */
function explained(error: unknown): never {
  const { cause, error: code, error_description: detail } = error as Error & Partial<oidc.ResponseBodyError>;
  if (cause instanceof ToolgateError) throw cause;
  const challenge = error instanceof oidc.WWWAuthenticateChallengeError ? error.cause[0]?.parameters.error : undefined;
  const said =
    [code ?? challenge, detail].filter(Boolean).join(': ') || messageOf(cause instanceof Error ? cause : error);
  throw new ToolgateError(
    code ?? 'PROVIDER_FAILED',
    `The identity provider did not confirm the account (${said.slice(0, 300)}).`,
    'Try again. If it persists, an admin should compare `identity` in the config with the settings at the provider.',
  );
}

/** Speaks OpenID Connect with one tenant's provider. */
export class ProviderClient {
  private constructor(
    private readonly client: oidc.Configuration,
    readonly identity: Identity,
  ) {}

  static async discover(
    identity: Identity,
    secret: string | undefined,
    outbound: OutboundService,
  ): Promise<ProviderClient> {
    const issuer = new URL(identity.issuer);
    const plain = issuer.protocol === 'http:';
    if (plain && !outbound.allowsPrivate(issuer)) {
      const remedy = `Use https, or have the operator add --allow-private-host ${issuer.hostname}.`;
      throw new ToolgateError('PRIVATE_ADDRESS', "The identity provider's address is not https.", remedy);
    }
    const authenticate: oidc.ClientAuth = (server, metadata, body, headers) => {
      const basic = server.token_endpoint_auth_methods_supported?.includes('client_secret_basic') ?? true;
      if (secret && basic && !isEntra(server)) headers.set('authorization', basicAuthOf(identity.clientId, secret));
      else (secret ? oidc.ClientSecretPost(secret) : oidc.None())(server, metadata, body, headers);
    };
    const client = await oidc
      .discovery(issuer, identity.clientId, undefined, authenticate, {
        [oidc.customFetch]: outbound.fetch as oidc.CustomFetch,
        execute: plain ? [oidc.allowInsecureRequests] : [],
      })
      .catch(explained);
    return new ProviderClient(client, identity);
  }

  /** `afresh` makes the person sign in even if the provider remembers them, and asks only who they are. */
  async begin(redirectUri: string, { afresh = false } = {}): Promise<{ url: string; challenge: Challenge }> {
    const server = this.client.serverMetadata();
    const challenge = { state: oidc.randomState(), nonce: oidc.randomNonce(), verifier: oidc.randomPKCECodeVerifier() };
    // Some providers refuse a scope that they do not know.
    const offered = ['email', 'profile', 'offline_access', 'groups'].filter(
      (scope) => server.scopes_supported?.includes(scope) ?? scope !== 'groups',
    );
    const scopes = new Set(['openid', ...(afresh ? [] : (this.identity.scopes ?? offered))]);
    // Without it Entra ID leaves out what names the account across applications.
    if (isEntra(server) && !afresh) scopes.add('profile');
    const url = oidc.buildAuthorizationUrl(this.client, {
      redirect_uri: redirectUri,
      scope: [...scopes].join(' '),
      state: challenge.state,
      nonce: challenge.nonce,
      code_challenge: await oidc.calculatePKCECodeChallenge(challenge.verifier),
      code_challenge_method: 'S256',
      ...(afresh ? { prompt: 'login', max_age: '0' } : forRefreshToken(server, scopes)),
    });
    return { url: url.href, challenge };
  }

  finish(callback: URL, { state, nonce, verifier }: Challenge): Promise<Tokens> {
    const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
    return oidc.authorizationCodeGrant(this.client, callback, checks).catch(explained);
  }

  refresh(refreshToken: string): Promise<Tokens> {
    return oidc.refreshTokenGrant(this.client, refreshToken).catch(explained);
  }

  /** Undefined if the provider said nothing of the person, as it may after a refresh. */
  async describe(tokens: Tokens, subject = tokens.claims()!.sub): Promise<ProviderIdentity | undefined> {
    const { issuer, groupsClaim } = this.identity;
    const server = this.client.serverMetadata();
    let claims: Claims | undefined = tokens.claims();
    const complete = claims?.email && 'email_verified' in claims && claimAt(claims, groupsClaim);
    // Many providers keep the ID token thin. Entra ID's UserInfo holds nothing that its ID token lacks.
    if (!complete && server.userinfo_endpoint && !isEntra(server)) {
      const info = await oidc.fetchUserInfo(this.client, tokens.access_token, subject).catch(explained);
      // An address and the word that it is verified must come from the same place.
      claims = { ...claims, ...(info.email && info.email !== claims?.email && { email_verified: false }), ...info };
    }
    if (claims && claims.sub !== subject) explained(new Error('it answered for another account'));
    return claims && identityFrom(claims, issuer, groupsClaim);
  }
}

const isEntra = (server: oidc.ServerMetadata) => 'msgraph_host' in server;

/** The standard ties a refresh token to consent. Entra ID does not, and would turn away people who may not consent. */
function forRefreshToken(server: oidc.ServerMetadata, scopes: Set<string>): Record<string, string> {
  // It has this parameter in place of the scope.
  if (server.issuer === 'https://accounts.google.com') return { access_type: 'offline', prompt: 'consent' };
  return scopes.has('offline_access') && !isEntra(server) ? { prompt: 'consent' } : {};
}
