import { providerKey, type SubjectResponse, ToolgateError } from '@toolgate/contracts';
import { verifyProviderToken } from '@toolgate/signing';
import { z } from 'zod';
import { Service } from '../../container.ts';
import type { TenantContext } from '../../database/tenant-context.ts';
import { OutboundService } from '../../outbound/outbound.service.ts';
import { ConfigService } from '../config/config.service.ts';
import { SerialService } from '../serials/serial.service.ts';
import { identityFrom } from '../sign-in/provider/claims.ts';
import { ProviderAccountService } from '../users/provider-account.service.ts';
import { TokenKeyService } from './token-key.service.ts';

const MAX_KEYS = 50;

/** What gateways need in order to accept access tokens of the tenant's own identity provider. */
@Service()
export class ProviderTokenService {
  constructor(
    private readonly configs: ConfigService,
    private readonly serials: SerialService,
    private readonly providerAccounts: ProviderAccountService,
    private readonly keys: TokenKeyService,
    private readonly outbound: OutboundService,
  ) {}

  /** Returns the serial from which bundles hold the provider's present keys. After a failure the old keys stay. */
  async refreshKeys(tenant: TenantContext): Promise<number> {
    const { identity } = (await this.configs.current(tenant)).config;
    if (!identity?.audience) return 0;
    const discovery = `${identity.issuer.replace(/\/$/, '')}/.well-known/openid-configuration`;
    const { jwks_uri } = await this.read(discovery, z.object({ jwks_uri: z.url() }));
    const published = await this.read(jwks_uri, z.object({ keys: z.array(z.unknown()) }));
    const keys = published.keys.flatMap((key) => providerKey.safeParse(key).data ?? []).slice(0, MAX_KEYS);
    return this.serials.inTurn(tenant, async (tx) =>
      (await this.keys.storeProviderKeys(tx, identity.issuer, keys))
        ? this.serials.raise(tx)
        : (await this.serials.current(tx)).bundle,
    );
  }

  resolveSubject(tenant: TenantContext, token: string): Promise<SubjectResponse> {
    return this.serials.inTurn(tenant, async (tx) => {
      const { config } = await this.configs.current(tx);
      const { issuer, audience, groupsClaim } = config.identity ?? {};
      const keys = (await this.keys.publicKeys(tx, config)).providerKeys;
      const verified = issuer && audience && (await verifyProviderToken(token, { issuer, audience, keys }, Date.now()));
      if (!verified) return { person: null, resolvedAt: Date.now() };
      const person = await this.providerAccounts.behindToken(tx, identityFrom(verified.claims, issuer, groupsClaim!));
      return { person: person ?? null, resolvedAt: Date.now() };
    });
  }

  private async read<Schema extends z.ZodType>(url: string, schema: Schema): Promise<z.output<Schema>> {
    const trustworthy = url.startsWith('https:') || this.outbound.allowsPrivate(url);
    const response = trustworthy ? await this.outbound.fetch(url) : undefined;
    const { data } = schema.safeParse(response?.ok && (await response.json().catch(() => undefined)));
    if (data) return data;
    const cause = response ? `answered HTTP ${response.status} without the expected JSON` : 'is not an https address';
    throw new ToolgateError('REMOTE_UNAVAILABLE', `${url} ${cause}.`, 'Check identity.issuer.');
  }
}
