import { chunksOf } from '@toolgate/contracts';
import { type DetectionEvent, gatewaySilence, settingsOf, step, subjectsOf } from '@toolgate/detection';
import { IsNull } from 'typeorm';
import { Service } from '../../../container.ts';
import type { TenantContext, TenantTransaction } from '../../../database/tenant-context.ts';
import { Runtime } from '../../../runtime.ts';
import { AuditCursorService } from '../../audit/cursors/cursor.service.ts';
import { searchText } from '../../audit/search-columns.ts';
import { ConfigService } from '../../config/config.service.ts';
import { PresenceService, type SilentGateway } from '../../gateways/presence.service.ts';
import { AlertStore } from '../alert-store.service.ts';
import { AlertRow } from '../alert.entity.ts';
import { BaselineService } from './baseline.service.ts';
import { FindingService } from './finding.service.ts';

export const CONSUMER = 'detection';

/** The most that one tenant gets before the others have had their turn. */
const TURN = { lines: 5000, bytes: 8 * 1024 * 1024 };
/** Each finding is compared with up to a thousand alerts, while the process's requests wait. */
const SILENCES_AT_ONCE = 50;

/** A line is stored whatever it holds. No config has a name that PostgreSQL cannot store, so such a line is passed over. */
function isJudgeable(event: Record<string, unknown>): event is Record<string, unknown> & DetectionEvent {
  const isPlain = (name: unknown) => typeof name !== 'string' || searchText(name) === name;
  return typeof event.createdAt === 'string' && isPlain(event.agentId) && isPlain(event.userId);
}

/** Runs the detectors over what is new in a tenant's log, and over what gateways fail to say. */
@Service()
export class DetectionService {
  constructor(
    private readonly runtime: Runtime,
    private readonly store: AlertStore,
    private readonly cursors: AuditCursorService,
    private readonly configs: ConfigService,
    private readonly baselines: BaselineService,
    private readonly findings: FindingService,
    presence: PresenceService,
  ) {
    presence.onSilence({
      began: (tx, gateways) => this.noteSilence(tx, gateways),
      ended: (tx, gatewayId) => this.endSilence(tx, gatewayId),
    });
  }

  /** The cursor, baselines, alerts and notifications commit together. Returns whether more lines wait. */
  takeTurn(tenant: TenantContext): Promise<boolean> {
    return this.store.inTurn(tenant, async (tx) => {
      const { more, ...batch } = await this.cursors.next(tx, CONSUMER, TURN);
      const events = batch.events.filter(isJudgeable);
      if (events.length === 0) return more;

      const { config } = await this.configs.current(tx);
      const subjects = subjectsOf(events);
      const states = await this.baselines.load(tx, subjects);
      // Such an event would fail in the same way each time, and leave the tenant unwatched for good.
      const faults: unknown[] = [];
      const findings = step(states, events, Date.now(), settingsOf(config), (error) => faults.push(error));
      if (faults.length > 0) {
        const facts = { err: faults[0], tenantId: tx.tenantId, events: faults.length, upTo: batch.end };
        this.runtime.log.error(facts, 'Detection passed over events that it could not judge');
      }
      await this.baselines.save(tx, subjects, states);
      await this.findings.take(tx, findings, config);
      return more;
    });
  }

  private noteSilence(tenant: TenantTransaction, gateways: SilentGateway[]): Promise<void> {
    return this.store.inTurn(tenant, async (tx) => {
      const { config } = await this.configs.current(tx);
      const settings = settingsOf(config);
      const findings = gateways.flatMap(({ id, name, lastSeenAt }) =>
        gatewaySilence({ id, name, lastSeenAt: lastSeenAt.getTime() }, Date.now(), settings),
      );
      for (const some of chunksOf(findings, SILENCES_AT_ONCE)) await this.findings.take(tx, some, config);
    });
  }

  /** An alert that says more than that the gateway was silent stays for an analyst. */
  private endSilence(tenant: TenantTransaction, gatewayId: string): Promise<void> {
    return this.store.inTurn(tenant, async (tx) => {
      const where = { detector: 'gateway_silence', agentId: IsNull(), closedAt: IsNull() } as const;
      for (const row of await tx.db.findBy(AlertRow, where)) {
        if (row.evidence.source !== `gateway:${gatewayId}` || row.evidence.observations.length > 1) continue;
        Object.assign(row, { status: 'resolved', closedAt: new Date() });
        await this.store.save(tx, row, { action: 'resolved', note: 'The gateway is back, or has been revoked.' });
      }
    });
  }
}
