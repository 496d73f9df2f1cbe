import { accountIn, groupsIn, narrowingOf } from '@toolgate/contracts';
import { peekAtToken, verifyProviderToken } from '@toolgate/signing';
import type { Link } from '../sync/link.ts';
import type { Subjects } from './subjects.ts';
import type { TokenHolders } from './token-holders.ts';
import { signerOf, type Token } from './token.ts';

/** Anyone can make up a token with an unknown key id, so this is how often one may cause a request. */
const KEY_REFRESH_MS = 10_000;
/** What Entra ID and Keycloak put into a token for any API. */
const PROVIDER_SCOPES = 'access_as_user user_impersonation address phone roles web-origins microprofile-jwt'.split(' ');

/** Verifies access tokens of the tenant's own identity provider. */
export class ProviderTokens {
  #refresh: { at: number; done: Promise<void> } | undefined;

  constructor(
    private readonly link: Link,
    private readonly subjects: Subjects,
    private readonly holders: () => TokenHolders,
  ) {}

  async verify(text: string): Promise<Token | undefined> {
    const { kid, iss } = peekAtToken(text) ?? {};
    const before = this.holders().provider;
    if (!before || iss?.replace(/\/$/, '') !== before.issuer.replace(/\/$/, '')) return undefined;
    if (!before.keys.some((key) => kid === undefined || key.kid === kid)) await this.#refreshKeys();

    const { provider } = this.holders();
    const verified = provider && (await verifyProviderToken(text, provider, this.link.now()));
    if (!verified) return undefined;
    const { claims, key } = verified;
    const subject = await this.subjects.resolve(provider.issuer, claims.sub, accountIn(claims), text);
    return (
      subject && {
        signer: signerOf(key, provider),
        keyId: 'identity-provider',
        agent: undefined,
        server: undefined,
        person: { ...subject.person, groups: groupsIn(claims, provider.groupsClaim) },
        clientId: claims.client_id ?? claims.azp ?? claims.appid ?? claims.cid ?? provider.issuer,
        tokenScopes: narrowingOf((claims.scope ?? claims.scp)?.join(' '), [
          ...PROVIDER_SCOPES,
          ...(provider.ignoredScopes ?? []),
        ]),
        // A token renewed in the second of a revocation must work, and none may outlive the facts that it got here.
        issuedAt: Math.min(claims.iat * 1000 + 999, subject.resolvedAt),
        expiresAt: claims.exp * 1000,
        providerToken: text,
      }
    );
  }

  #refreshKeys(): Promise<void> {
    if (!this.#refresh || performance.now() - this.#refresh.at > KEY_REFRESH_MS) {
      this.#refresh = { at: performance.now(), done: this.link.people.refreshProviderKeys().catch(() => undefined) };
    }
    return this.#refresh.done;
  }
}
