import { messageOf } from '@toolgate/contracts';
import inject from 'light-my-request';
import { LRUCache } from 'lru-cache';
import type Provider from 'oidc-provider';
import { Service } from '../../container.ts';
import { failureOf } from '../../failure.ts';
import { OutboundService } from '../../outbound/outbound.service.ts';
import { Runtime } from '../../runtime.ts';
import { AdapterService } from './adapter.service.ts';
import { describedClient } from './client-metadata.ts';
import { GrantService } from './grant.service.ts';
import type { Site } from './issuer.ts';
import { TokenAccessService } from './token-access.service.ts';
import { TokenKeyService } from './token-key.service.ts';

const MAX_PROVIDERS = 200;

export interface OAuthRequest {
  method: 'GET' | 'POST';
  /** Below the issuer. */
  path: string;
  headers: Record<string, string | undefined>;
  payload?: string;
}

/** Runs oidc-provider, which is loaded on first use. It sees only requests that are built here from checked parts. */
@Service()
export class AuthorizationServerService {
  private readonly providers = new LRUCache<string, Provider>({ max: MAX_PROVIDERS });

  constructor(
    private readonly runtime: Runtime,
    private readonly outbound: OutboundService,
    private readonly keys: TokenKeyService,
    private readonly adapters: AdapterService,
    private readonly access: TokenAccessService,
    private readonly grants: GrantService,
  ) {}

  async answer(site: Site, { method, path, headers, payload }: OAuthRequest) {
    const { host, protocol, pathname } = new URL(site.issuer);
    const given = Object.fromEntries(Object.entries(headers).filter(([, value]) => value !== undefined));
    const handle = (await this.providerOf(site)).callback();
    return inject((request, response) => void handle(request, response), {
      method,
      url: pathname + path,
      headers: { ...given, host, 'x-forwarded-proto': protocol.slice(0, -1) },
      payload,
    });
  }

  private async providerOf(site: Site): Promise<Provider> {
    const name = `${site.tenant.tenantId} ${site.issuer}`;
    const known = this.providers.get(name);
    if (known) return known;
    const { adapters, access, grants } = this;
    const [{ createProvider }, key] = await Promise.all([import('./provider.ts'), this.keys.privateKey(site.tenant)]);
    const provider = createProvider({ ...site, key, adapters, access, grants, fetch: (url) => this.fetch(url) });
    provider.on('server_error', (_ctx, error) => failureOf(error, this.runtime.log));
    this.providers.set(name, provider);
    return provider;
  }

  /** A client's metadata document, or the keys that it names. */
  private async fetch(url: string): Promise<Response> {
    const response = await this.outbound.fetch(url, { headers: { accept: 'application/json' } }).catch((error) => {
      this.runtime.log.warn(`Cannot read an OAuth client's metadata: ${messageOf(error)}`);
      throw error;
    });
    const body = (await response.json()) as Record<string, unknown>;
    const headers = { 'cache-control': response.headers.get('cache-control') ?? '' };
    return Response.json('client_id' in body ? describedClient(body) : body, { status: response.status, headers });
  }
}
