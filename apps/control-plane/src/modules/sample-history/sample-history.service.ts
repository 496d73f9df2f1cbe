import { linkEvent, newChain, openJson } from '@toolgate/audit-log';
import { DEFAULT_GROUP, FORMAT } from '@toolgate/contracts';
import { createPrivateKey, publicKeyOf, signedSeal } from '@toolgate/signing';
import { Service } from '../../container.ts';
import type { TenantContext, TenantTransaction } from '../../database/tenant-context.ts';
import { Settings } from '../../settings.ts';
import { DetectionService } from '../alerts/detection/detection.service.ts';
import { IngestService } from '../audit/ingest.service.ts';
import { ConfigService } from '../config/config.service.ts';
import { TraceService } from '../traces/trace.service.ts';
import { addSampleConsents } from './sample-consents.ts';
import type { SampleCall, SampleHistory } from './sample-history.types.ts';

/** Enrolment gives random ids, so no real gateway can have it. */
const gatewayId = 'ffffffff-ffff-ffff-ffff-ffffffffffff';

/** The demo's past. No request reaches `add`: only the process that started the control plane can call it. */
@Service()
export class SampleHistoryService {
  constructor(
    private readonly settings: Settings,
    private readonly configs: ConfigService,
    private readonly ingest: IngestService,
    private readonly traces: TraceService,
    private readonly detection: DetectionService,
  ) {}

  async find(tenant: TenantContext): Promise<SampleHistory | undefined> {
    const sql = 'SELECT id AS "gatewayId", enrolled_at AS until FROM gateways WHERE id = $1';
    return (await tenant.transaction((tx) => tx.rows<SampleHistory>(sql, [gatewayId])))[0];
  }

  /** Returns once their alerts are raised, so that a destination which is added afterwards hears of none. */
  async add(tenant: TenantContext, makeCalls: () => SampleCall[]): Promise<void> {
    const added = await tenant.transaction(async (tx) => {
      await tx.lock(`sample-history:${tx.tenantId}`);
      if (!(await this.isUnused(tx))) return false;
      const calls = makeCalls();
      const traced = calls.flatMap(({ trace }) => trace ?? []);
      await this.traces.store(tx, gatewayId, { format: FORMAT, exported: true, calls: traced });
      await addSampleConsents(tx, calls, this.settings.url);
      // The log must be the last lock that a transaction takes, so detection has its own.
      await this.ship(tx, calls);
      return true;
    });
    if (added) while (await this.detection.takeTurn(tenant));
  }

  private async isUnused(tx: TenantTransaction): Promise<boolean> {
    const { notifications, detection } = (await this.configs.current(tx)).config;
    if (Object.keys(notifications).length > 0 || detection.contain.action !== 'off') return false;
    const [call] = await tx.rows('SELECT 1 FROM audit_events WHERE call_id IS NOT NULL LIMIT 1');
    return !call && !(await this.find(tx));
  }

  /** As one batch of a gateway that is revoked from the start, and whose private key is not kept. */
  private async ship(tx: TenantTransaction, calls: SampleCall[]): Promise<void> {
    const { tenantId } = tx;
    const key = await createPrivateKey();
    await tx.rows(
      `INSERT INTO gateways (id, name, "group", public_key, token_hash, enrolled_at, revoked_at, events_closed_at)
       VALUES ($1, 'sample-history', $2, $3, '', now(), now(), now())`,
      [gatewayId, DEFAULT_GROUP, JSON.stringify(publicKeyOf(key))],
    );
    let head = newChain();
    const lines = calls.map(({ event }) => {
      const linked = linkEvent(openJson({ ...event, sample: true, tenantId, gatewayId }), head);
      head = linked.head;
      return `${linked.line}\n`;
    });
    const batch = { chainId: head.chainId, firstSeq: 1, lastSeq: head.seq, lastHash: head.hash };
    const seal = await signedSeal.sign({ format: FORMAT, tenantId, gatewayId, ...batch }, key);
    await this.ingest.ingest(tx, gatewayId, { ...batch, body: Buffer.from(lines.join('')) }, seal);
  }
}
