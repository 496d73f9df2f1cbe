import { z } from 'zod';
import type { Authority } from './discovery.ts';
import { fetchJson, type Http, refusalBy } from './http.ts';

export interface OAuthClient extends Pick<Authority, 'tokenUrl' | 'clientAuth'> {
  clientId: string;
  clientSecret?: string;
}

export interface Tokens {
  accessToken: string;
  refreshToken: string | undefined;
  /** Counted from the request. Both are Infinity for a token that names no lifetime. */
  renewInMs: number;
  usableMs: number;
}

type Form = Record<string, string | undefined>;

const tokenResponse = z.object({
  // It goes into a header as it is.
  access_token: z.string().regex(/^[!-~]{1,16384}$/),
  refresh_token: z.string().nullish(),
  expires_in: z.coerce.number().positive().catch(Infinity),
});

export const formOf = (form: Form): URLSearchParams =>
  new URLSearchParams(Object.entries(form).filter((field): field is [string, string] => field[1] !== undefined));

/** Leaves `-`, `.` and `_` alone, so that usual ids and secrets also suit a server that does not decode them, as Google. */
export const basicAuthOf = (clientId: string, clientSecret: string): string =>
  `Basic ${btoa([clientId, clientSecret].map(encodeURIComponent).join(':'))}`;

function post(http: Http, url: string, { clientId, clientSecret, clientAuth }: OAuthClient, form: Form) {
  const headers: Record<string, string> = { 'content-type': 'application/x-www-form-urlencoded' };
  const inHeader = clientSecret !== undefined && clientAuth === 'basic';
  if (inHeader) headers.authorization = basicAuthOf(clientId, clientSecret);
  const body = formOf(inHeader ? form : { ...form, client_id: clientId, client_secret: clientSecret });
  return fetchJson(http, url, { headers, body: body.toString() });
}

/** Rejects with an `OAuthError` if the endpoint answers with anything but a token. */
export async function requestTokens(http: Http, client: OAuthClient, form: Form): Promise<Tokens> {
  const response = await post(http, client.tokenUrl, client, form);
  const tokens = response.status === 200 ? tokenResponse.safeParse(response.json).data : undefined;
  if (!tokens) throw refusalBy(client.tokenUrl, response);
  const lifetimeMs = tokens.expires_in * 1000;
  return {
    accessToken: tokens.access_token,
    refreshToken: tokens.refresh_token || undefined,
    renewInMs: lifetimeMs - Math.min(60_000, lifetimeMs / 4),
    usableMs: lifetimeMs - Math.min(5000, lifetimeMs / 10),
  };
}

/** RFC 7009. */
export async function revokeToken(http: Http, url: string, client: OAuthClient, token: string): Promise<void> {
  await post(http, url, client, { token });
}
