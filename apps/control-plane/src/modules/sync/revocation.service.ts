import { FORMAT, type PollRequest, type PollResponse } from '@toolgate/contracts';
import { signedLease } from '@toolgate/signing';
import { Service } from '../../container.ts';
import type { TenantContext } from '../../database/tenant-context.ts';
import { OwnChainService } from '../audit/own-chain/own-chain.service.ts';
import type { GatewayIdentity } from '../gateways/gateway.service.ts';
import { PresenceService } from '../gateways/presence.service.ts';
import { SigningKeyService, successionsSince } from '../signing-keys/signing-key.service.ts';

interface LastPoll {
  tenant: TenantContext;
  gateway: GatewayIdentity;
  request: PollRequest;
}

/** Answers the polls of revoked gateways. */
@Service()
export class RevocationService {
  constructor(
    private readonly presence: PresenceService,
    private readonly signingKeys: SigningKeyService,
    private readonly log: OwnChainService,
  ) {}

  /** A lease that says so and tells nothing of the tenant. A `stale` poll may be a replay, so it is not recorded. */
  answer({ tenant, gateway, request }: LastPoll, stale = false): Promise<PollResponse> {
    return tenant.transaction(async (tx) => {
      if (!stale && (await this.presence.recordLastPoll(tx, gateway, request))) {
        await this.log.record(tx, { event: 'gateway.stopped', gateway: gateway.id, name: gateway.name });
      }
      const issuedAt = Date.now();
      const lease = {
        format: FORMAT,
        tenantId: tx.tenantId,
        gatewayId: gateway.id,
        nonce: request.nonce,
        issuedAt,
        revoked: true,
        renews: { serial: request.status.active?.serial ?? 0, expiresAt: issuedAt },
        revocationSerial: 0,
      } as const;
      const signer = await this.signingKeys.signer(tx);
      return {
        lease: await signedLease.sign({ ...lease, locks: [], revokedKeys: [] }, signer.key),
        successions: successionsSince(request.signingKey, signer),
      };
    });
  }
}
