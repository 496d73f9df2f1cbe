import { type AccessTokenClaims, endpointOfResource } from '@toolgate/contracts';
import { Policy } from '@toolgate/policy';
import { Service } from '../../container.ts';
import type { TenantContext, TenantTransaction } from '../../database/tenant-context.ts';
import { ConfigService } from '../config/config.service.ts';
import { GatewayService } from '../gateways/gateway.service.ts';
import { SerialService } from '../serials/serial.service.ts';
import { UserService } from '../users/user.service.ts';
import type { OAuthGrant } from './grant.entity.ts';
import { GrantService } from './grant.service.ts';
import { lifetimes } from './lifetimes.ts';
import { RecordService } from './record.service.ts';

export type OwnClaims = Pick<AccessTokenClaims, 'agent' | 'grant' | 'issued_at' | 'person'>;

/** Decides who gets a token, and for what, by the same policy as a gateway. */
@Service()
export class TokenAccessService {
  constructor(
    private readonly configs: ConfigService,
    private readonly serials: SerialService,
    private readonly users: UserService,
    private readonly gateways: GatewayService,
    private readonly grants: GrantService,
    private readonly records: RecordService,
  ) {}

  async policy(tx: TenantTransaction): Promise<Policy> {
    return new Policy({ config: (await this.configs.current(tx)).config, users: await this.users.idsInConfig(tx) });
  }

  /** Whether the config lets this client be used. Without an id: one that has yet to register. */
  async admits(tenant: TenantContext, clientId?: string): Promise<boolean> {
    const { clients, otherClients } = (await this.configs.current(tenant)).config;
    return otherClients !== 'deny' || Object.entries(clients).some(([name, { id = name }]) => id === clientId);
  }

  /** A server elsewhere could name this authorization server too, in the hope of being sent a token. */
  async isGatewayEndpoint(tenant: TenantContext, resource: string): Promise<boolean> {
    const origin = endpointOfResource(resource)?.origin;
    return origin !== undefined && (await this.gateways.origins(tenant)).includes(origin);
  }

  /**
   * Notes the grant's use, and gives what its next token says; undefined if it may give none now. It takes its turn
   * among the tenant's changes, so that a token dated after a revocation never holds facts from before it.
   */
  claimsFor(tenant: TenantContext, grant: OAuthGrant): Promise<OwnClaims | undefined> {
    const { agent, clientId, userId } = grant;
    return this.serials.inTurn(tenant, async (tx) => {
      const person = userId ? await this.users.facts(tx, userId) : undefined;
      if (!agent || (userId && !person)) return undefined;
      const caller = (await this.policy(tx)).caller({ agent, clientId, person });
      if (!caller || (caller.user && !person && !(await this.users.facts(tx, caller.user.id)))) return undefined;
      if (!(await this.grants.noteUse(tx, grant))) return undefined;
      await this.records.prolong(tx, 'Client', clientId, lifetimes.registration);
      return { agent, grant: grant.id, issued_at: Date.now(), person };
    });
  }
}
