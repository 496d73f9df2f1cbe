import { ToolgateError } from '@toolgate/contracts';
import { Service } from '../../../container.ts';
import type { TenantContext } from '../../../database/tenant-context.ts';
import { OutboundService } from '../../../outbound/outbound.service.ts';
import { Runtime } from '../../../runtime.ts';
import { Vault } from '../../../vault.ts';
import { ConfigService } from '../../config/config.service.ts';
import { PlaneSecretService } from '../../plane-secrets/plane-secret.service.ts';
import { SerialService } from '../../serials/serial.service.ts';
import { AccountService } from '../../users/account.service.ts';
import { ProviderAccountService } from '../../users/provider-account.service.ts';
import type { Challenge, Identity, ProviderClient } from './provider-client.ts';

export const noRole = (email: string) =>
  new ToolgateError(
    'NO_ROLE',
    `You are ${email}, but none of your groups has a role here.`,
    'Ask an admin to add you to a group that has one, or to give your group a role under identity.roles.',
  );

/** Signs people in through the tenant's identity provider. */
@Service()
export class ProviderService {
  constructor(
    private readonly runtime: Runtime,
    private readonly vault: Vault,
    private readonly outbound: OutboundService,
    private readonly configs: ConfigService,
    private readonly serials: SerialService,
    private readonly secrets: PlaneSecretService,
    private readonly accounts: AccountService,
    private readonly providerAccounts: ProviderAccountService,
  ) {}

  async identityOf(tenant: TenantContext): Promise<Identity | undefined> {
    return (await this.configs.current(tenant)).config.identity;
  }

  async clientOf(tenant: TenantContext): Promise<ProviderClient> {
    const identity = await this.identityOf(tenant);
    if (!identity)
      throw new ToolgateError('NOT_FOUND', 'There is no identity provider here.', 'Sign in with a password.');
    const { clientSecret, issuer } = identity;
    const secret = clientSecret && (await this.secrets.read(tenant, clientSecret.secret, new URL(issuer).origin));
    return (await import('./provider-client.ts')).ProviderClient.discover(identity, secret, this.outbound);
  }

  /** Returns the id of the person whom the provider sent back. */
  async finish(tenant: TenantContext, callback: URL, challenge: Challenge): Promise<string> {
    const client = await this.clientOf(tenant);
    const tokens = await client.finish(callback, challenge);
    const identity = (await client.describe(tokens))!;
    const userId = await this.serials.inTurn(tenant, async (tx) => {
      const user = await this.providerAccounts.fromProvider(tx, identity);
      if (!user) throw noRole(identity.email);
      await tx.rows(
        `INSERT INTO provider_links (user_id, refresh_token) VALUES ($1, $2) ON CONFLICT (tenant_id, user_id)
         DO UPDATE SET refresh_token = coalesce($2, provider_links.refresh_token), checked_at = now(), confirmed_at = now()`,
        [
          user.id,
          tokens.refresh_token &&
            this.vault.encrypt(tokens.refresh_token, tokenOwner(tx, client.identity, identity.subject)),
        ],
      );
      await this.accounts.setStatus(tx, user.id, 'active', ['unconfirmed', 'disabled_at_provider']);
      return user.id;
    });
    if (!tokens.refresh_token) {
      this.runtime.log.warn(
        { tenantId: tenant.tenantId },
        `${identity.issuer} gave no refresh token, so access pauses after identity.trustFor. Allow offline_access for the client.`,
      );
    }
    return userId;
  }
}

/** A refresh token decrypts only for the provider, client and account that it came from. */
export const tokenOwner = ({ tenantId }: TenantContext, { issuer, clientId }: Identity, subject: string): string =>
  JSON.stringify(['refresh token', tenantId, issuer, clientId, subject]);
