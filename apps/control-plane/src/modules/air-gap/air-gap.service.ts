import {
  type CarriedAnswer,
  carriedMessage,
  type EnrollRequest,
  FEATURES,
  FORMAT,
  type PollRequest,
  ToolgateError,
} from '@toolgate/contracts';
import { signedBatchReceipt, signedDispatch, signedLease, signedSeal } from '@toolgate/signing';
import { Service } from '../../container.ts';
import type { TenantContext } from '../../database/tenant-context.ts';
import { Settings } from '../../settings.ts';
import { IngestService } from '../audit/ingest.service.ts';
import { IntakeService } from '../audit/intake.service.ts';
import { OwnChainService } from '../audit/own-chain/own-chain.service.ts';
import { EnrollmentService } from '../gateways/enrollment.service.ts';
import { type GatewayIdentity, GatewayService } from '../gateways/gateway.service.ts';
import { PresenceService } from '../gateways/presence.service.ts';
import { LeaseCountService } from '../recovery/lease-count.service.ts';
import { RecoveryService } from '../recovery/recovery.service.ts';
import { CatalogService } from '../registry/catalog.service.ts';
import { SigningKeyService } from '../signing-keys/signing-key.service.ts';
import { PollService } from '../sync/poll.service.ts';

/** For a gateway that has not run yet. */
const FIRST_POLL: PollRequest = {
  format: FORMAT,
  nonce: '',
  wait: false,
  bundleSerial: null,
  revocationSerial: null,
  status: {
    version: '',
    features: FEATURES,
    active: null,
    bundleProblem: null,
    servers: [],
    localLocks: [],
    spool: { backlogEvents: 0, usedBytes: 0, limitBytes: 0, secondsUntilFull: null, problem: null },
  },
};

function parse(text: string) {
  try {
    return carriedMessage.parse(JSON.parse(text));
  } catch {
    throw new ToolgateError(
      'INVALID_INPUT',
      "This is no line of a gateway's export.",
      'Use "toolgate gateways exchange".',
    );
  }
}

function requireOwn(tenant: TenantContext, { tenantId }: { tenantId: string }): void {
  if (tenantId === tenant.tenantId) return;
  throw new ToolgateError('FORBIDDEN', "The export is from another tenant's gateway.", "Use that tenant's key.");
}

/** Hands an air-gapped gateway's messages to the services that take them over the network. An admin stands in for their freshness. */
@Service()
export class AirGapService {
  constructor(
    private readonly settings: Settings,
    private readonly gateways: GatewayService,
    private readonly presence: PresenceService,
    private readonly enrollment: EnrollmentService,
    private readonly polls: PollService,
    private readonly catalogs: CatalogService,
    private readonly intake: IntakeService,
    private readonly batches: IngestService,
    private readonly leases: LeaseCountService,
    private readonly recovery: RecoveryService,
    private readonly signingKeys: SigningKeyService,
    private readonly log: OwnChainService,
  ) {}

  async deliver(admin: TenantContext, text: string): Promise<CarriedAnswer> {
    const message = parse(text);
    if (message.kind === 'enroll') return this.enroll(admin, message.request);
    if (message.kind === 'batch') return this.store(admin, message.seal, Buffer.from(message.body, 'base64'));
    if (message.kind === 'dispatch') return this.hear(admin, message.dispatch);
    requireOwn(admin, signedLease.peek(message.lease));
    await this.recovery.hearLease(message.lease);
    return {};
  }

  private async enroll(admin: TenantContext, request: EnrollRequest): Promise<CarriedAnswer> {
    requireOwn(admin, request);
    const enrollment = await this.enrollment.enroll(request);
    return { enrollment, ...(await this.poll(admin, { ...enrollment, id: enrollment.gatewayId }, FIRST_POLL)) };
  }

  private async store(admin: TenantContext, seal: string, body: Buffer): Promise<CarriedAnswer> {
    requireOwn(admin, signedSeal.peek(seal));
    const { tenant, gateway, claims, revoked } = await this.gateways.authenticate(signedSeal, seal, 'events');
    const response = await this.intake.admit(tenant, claims.lastSeq - claims.firstSeq + 1, () =>
      this.batches.ingest(tenant, gateway.id, { ...claims, body }, seal, revoked),
    );
    return {
      receipt: await signedBatchReceipt.sign({ ...claims, ...response }, await this.signingKeys.privateKey(tenant)),
    };
  }

  private async hear(admin: TenantContext, jws: string): Promise<CarriedAnswer> {
    requireOwn(admin, signedDispatch.peek(jws));
    const { tenant, gateway, claims } = await this.gateways.authenticate(signedDispatch, jws);
    const { content, issuedAt } = claims;
    await this.requireNewest(tenant, gateway, issuedAt);
    if ('poll' in content) return this.poll(admin, gateway, content.poll);
    if ('heldBundle' in content)
      await this.recovery.hearBundle(tenant, gateway, content.heldBundle, content.successions);
    else {
      const { server, items, version } = content.catalog;
      await this.leases.requireNoHold(tenant);
      await this.catalogs.record(tenant, gateway.group, server, items, version);
    }
    return {};
  }

  /** An older export would put back definitions that have changed since. */
  private async requireNewest(tenant: TenantContext, { id }: GatewayIdentity, issuedAt: number): Promise<void> {
    const noted = await tenant.transaction((tx) =>
      tx.rows(
        `INSERT INTO gateway_exports AS known (gateway_id, issued_at) VALUES ($1, $2)
         ON CONFLICT (tenant_id, gateway_id) DO UPDATE SET issued_at = $2 WHERE known.issued_at <= $2 RETURNING 1`,
        [id, issuedAt],
      ),
    );
    if (noted.length > 0) return;
    throw new ToolgateError(
      'OLD_EXPORT',
      'A later export of this gateway has been delivered.',
      'Use that, or a new one.',
    );
  }

  private async poll(tenant: TenantContext, gateway: GatewayIdentity, request: PollRequest): Promise<CarriedAnswer> {
    const poll = await this.polls.answer({
      tenant,
      gateway,
      request: { ...request, wait: false },
      arrivedAt: new Date(),
      publicUrl: this.settings.url,
      abandoned: new AbortController().signal,
    });
    await tenant.transaction(async (tx) => {
      await this.presence.expectSilence(tx, gateway);
      await this.log.record(tx, { event: 'gateway.export.answered', gateway: gateway.id });
    });
    return { poll };
  }
}
