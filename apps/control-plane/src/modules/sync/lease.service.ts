import { FORMAT, type PollRequest, type PollResponse } from '@toolgate/contracts';
import { signedLease } from '@toolgate/signing';
import { Service } from '../../container.ts';
import type { TenantContext } from '../../database/tenant-context.ts';
import { ConfigService } from '../config/config.service.ts';
import { GrantStore } from '../connections/grant-store.service.ts';
import { type GatewayIdentity, GatewayService } from '../gateways/gateway.service.ts';
import { KeyService } from '../keys/key.service.ts';
import { LockService } from '../locks/lock.service.ts';
import { GrantService } from '../oauth/grant.service.ts';
import { issuerOf } from '../oauth/issuer.ts';
import { LeaseCountService } from '../recovery/lease-count.service.ts';
import { SerialService } from '../serials/serial.service.ts';
import { SigningKeyService, successionsSince } from '../signing-keys/signing-key.service.ts';
import { isSuspended } from '../tenants/suspension.ts';
import { UserService } from '../users/user.service.ts';
import { RevocationService } from './revocation.service.ts';

export interface LeaseRequest {
  tenant: TenantContext;
  gateway: GatewayIdentity;
  request: PollRequest;
  /** The control plane's address, as people reach it. */
  publicUrl: string;
}

export type LeaseState = Awaited<ReturnType<LeaseService['read']>>;

/** While a recovery holds bundles back, the one that the gateway has stays in force. */
function renewedSerial({ status: { active } }: PollRequest, { serial, hold }: LeaseState): number | undefined {
  if (hold === undefined) return serial;
  return active && active.serial <= hold ? active.serial : undefined;
}

/** Builds the small signed statement in every answer to a poll. */
@Service()
export class LeaseService {
  constructor(
    private readonly serials: SerialService,
    private readonly configs: ConfigService,
    private readonly keys: KeyService,
    private readonly locks: LockService,
    private readonly users: UserService,
    private readonly grants: GrantStore,
    private readonly oauthGrants: GrantService,
    private readonly gateways: GatewayService,
    private readonly counts: LeaseCountService,
    private readonly signingKeys: SigningKeyService,
    private readonly revocations: RevocationService,
  ) {}

  /** What the gateway's next lease would say. */
  read({ tenant, gateway, publicUrl }: LeaseRequest) {
    return tenant.transaction(
      async (tx) => {
        const { bundle: serial, revocation: revocationSerial } = await this.serials.current(tx);
        const { offlineFor, tenant: slug } = (await this.configs.current(tx)).config;
        const locks = await this.locks.leased(tx);
        if (await isSuspended(tx)) locks.push({ until: null, suspension: true });
        const { revoked, replaceKey } = await this.gateways.orders(tx, gateway);
        const signer = await this.signingKeys.signer(tx);
        const terms = {
          issuer: issuerOf(publicUrl, slug),
          replaceKey,
          revocationSerial,
          locks,
          endedGrants: await this.grants.latelyEnded(tx),
          revokedKeys: [...(await this.keys.withdrawn(tx)), ...(await this.oauthGrants.withdrawn(tx))],
          revokedUsers: await this.users.revoked(tx),
          withdrawn: await this.counts.withdrawn(tx),
        };
        return { revoked, signer, serial, offlineFor, hold: await this.counts.hold(tx), terms };
      },
      { snapshot: true },
    );
  }

  async issue(asked: LeaseRequest, state: LeaseState): Promise<PollResponse> {
    if (state.revoked) return this.revocations.answer(asked, true);
    const { tenant, gateway, request } = asked;
    const { signer, offlineFor, terms } = state;
    const [serial, numbered] = [renewedSerial(request, state), await this.counts.next(tenant, gateway)];
    const issuedAt = Date.now();
    const lease = {
      format: FORMAT,
      tenantId: tenant.tenantId,
      gatewayId: gateway.id,
      nonce: request.nonce,
      issuedAt,
      ...numbered,
      successions: signer.successions,
      renews: serial === undefined ? null : { serial, expiresAt: issuedAt + offlineFor },
      ...terms,
    } as const;
    return {
      lease: await signedLease.sign(lease, signer.key),
      successions: successionsSince(request.signingKey, signer),
    };
  }
}
