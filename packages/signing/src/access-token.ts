import { type AccessTokenClaims, accessTokenClaims, type ProviderKey, type PublicKey } from '@toolgate/contracts';
import { decodeJwt, decodeProtectedHeader, jwtVerify } from 'jose';
import { z } from 'zod';

/** For a provider whose clock runs ahead. Expiry is checked again, exactly, at each use. */
const CLOCK_TOLERANCE = '2 minutes';

/** Who a JWT says has signed it, unverified. Undefined for anything else. */
export function peekAtToken(token: string): { kid?: string; iss: string } | undefined {
  try {
    return { kid: decodeProtectedHeader(token).kid, iss: String(decodeJwt(token).iss) };
  } catch {
    return undefined;
  }
}

/** Undefined unless this key of a tenant's authorization server signed it, and it has not expired. */
export async function verifyAccessToken(
  token: string,
  key: PublicKey,
  now: number,
): Promise<AccessTokenClaims | undefined> {
  const options = { algorithms: ['EdDSA'], typ: 'at+jwt', currentDate: new Date(now) };
  const verified = await jwtVerify(token, key, options).catch(() => undefined);
  return accessTokenClaims.safeParse(verified?.payload).data;
}

const text = z.string().optional();
const textOrList = z.union([z.array(z.string()), z.string().transform((one) => [one])]).optional();

/** Providers differ in what they call the client and the scopes. */
const providerClaims = z.looseObject({
  sub: z.string().min(1),
  iat: z.number(),
  exp: z.number(),
  client_id: text,
  azp: text,
  appid: text,
  cid: text,
  scope: textOrList,
  scp: textOrList,
});
export type ProviderClaims = z.output<typeof providerClaims>;

/** Undefined unless one of the identity provider's keys signed it for this audience, and it has not expired. */
export async function verifyProviderToken(
  token: string,
  { issuer, audience, keys }: { issuer: string; audience: string; keys: ProviderKey[] },
  now: number,
): Promise<{ claims: ProviderClaims; key: ProviderKey } | undefined> {
  const kid = peekAtToken(token)?.kid;
  const bare = issuer.replace(/\/$/, '');
  const options = { issuer: [bare, `${bare}/`], audience, currentDate: new Date(now), clockTolerance: CLOCK_TOLERANCE };
  for (const key of keys.filter((each) => kid === undefined || each.kid === kid)) {
    const verified = await jwtVerify(token, key, options).catch(() => undefined);
    const claims = providerClaims.safeParse(verified?.payload).data;
    if (claims) return claims.exp * 1000 > now ? { claims, key } : undefined;
  }
  return undefined;
}
