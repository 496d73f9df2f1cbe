import { randomUUID } from 'node:crypto';
import { type Handover, type HandoverReport, type Outcome, POLL_WAIT_MS, ToolgateError } from '@toolgate/contracts';
import { legible } from '@toolgate/delivery';
import { Service } from '../../container.ts';
import { Notifications } from '../../database/notifications.ts';
import type { TenantContext } from '../../database/tenant-context.ts';
import { Vault } from '../../vault.ts';
import { waitFor } from '../../wake-ups.ts';
import { type GatewayIdentity, GatewayService } from '../gateways/gateway.service.ts';

/** A connected gateway collects within milliseconds. */
const COLLECT_MS = 5000;
/** The gateway stops this much earlier, so that its outcomes still count. */
const REPORT_MS = 2000;

const ownerOf = ({ tenantId }: TenantContext, id: string) => `handover ${tenantId} ${id}`;
const offersTo = ({ tenantId }: TenantContext) => `handovers ${tenantId}`;
const reportOf = (id: string) => `handover ${id}`;

/**
 * Passes one attempt from the worker that holds a destination's lease to a gateway, whose long poll may be on another
 * replica. A row lives only as long as its attempt: the outbox and the stream's cursor still say what is owed.
 */
@Service()
export class HandoverService {
  constructor(
    private readonly vault: Vault,
    private readonly notifications: Notifications,
    private readonly gateways: GatewayService,
  ) {}

  async handOver(tenant: TenantContext, group: string, given: Omit<Handover, 'id'>, ended: AbortSignal) {
    const id = randomUUID();
    const rows = <Row>(sql: string) => tenant.transaction((tx) => tx.rows<Row>(sql, [id]));
    await tenant.transaction(async (tx) => {
      await tx.rows(
        `INSERT INTO outbox_handovers (id, gateway_group, content, expires_at)
         VALUES ($1, $2, $3, clock_timestamp() + $4 * interval '1 ms')`,
        [id, group, this.vault.encrypt(JSON.stringify(given), ownerOf(tenant, id)), given.withinMs - REPORT_MS],
      );
      await this.notifications.publish(tx, offersTo(tenant));
    });
    const read = async () =>
      (await rows<{ outcomes: Outcome[] | null }>('SELECT outcomes FROM outbox_handovers WHERE id = $1'))[0]?.outcomes;
    const report = (waitMs: number) => waitFor(this.watcher(reportOf(id)), read, waitMs, [ended]);

    try {
      const early = await report(COLLECT_MS);
      const takeBack = 'DELETE FROM outbox_handovers WHERE id = $1 AND collected_by IS NULL RETURNING id';
      const isUncollected = !early && (await rows(takeBack)).length > 0;
      const outcomes = isUncollected ? undefined : (early ?? (await report(given.withinMs)));
      if (outcomes?.length === given.messages.length) return outcomes;
      throw new ToolgateError(
        'REMOTE_UNAVAILABLE',
        `No gateway of the group ${group} ${isUncollected ? 'collected it' : 'reported on it in time'}.`,
        'Check with "toolgate gateways list" that one is connected and has the latest config.',
      );
    } finally {
      await rows('DELETE FROM outbox_handovers WHERE id = $1');
    }
  }

  /** A long poll. Each handover goes to one gateway of its group. */
  async collect(tenant: TenantContext, gateway: GatewayIdentity, ending: AbortSignal[]): Promise<Handover[]> {
    const claim = () =>
      tenant.transaction(async (tx) => {
        await this.gateways.requireUnrevoked(tx, gateway);
        const claimed = await tx.rows<{ id: string; content: string; withinMs: number }>(
          `UPDATE outbox_handovers SET collected_by = $1 WHERE id IN (
             SELECT id FROM outbox_handovers WHERE gateway_group = $2 AND collected_by IS NULL AND expires_at > now()
             ORDER BY expires_at LIMIT 1 FOR UPDATE SKIP LOCKED)
           RETURNING id, content, (1000 * extract(epoch FROM expires_at - now()))::int AS "withinMs"`,
          [gateway.id, gateway.group],
        );
        return claimed[0];
      });
    const row = await waitFor(this.watcher(offersTo(tenant)), claim, POLL_WAIT_MS, ending);
    if (!row) return [];
    const { id, content, withinMs } = row;
    return [{ ...(JSON.parse(this.vault.decrypt(content, ownerOf(tenant, id))) as Handover), id, withinMs }];
  }

  /** One that comes too late changes nothing, and its messages are sent again. */
  report(tenant: TenantContext, gateway: GatewayIdentity, { id, outcomes }: HandoverReport): Promise<void> {
    const clean = outcomes.map((each) =>
      'problem' in each ? { ...each, problem: legible(each.problem, 1000) } : each,
    );
    return tenant.transaction(async (tx) => {
      await tx.rows('UPDATE outbox_handovers SET outcomes = $3 WHERE id = $1 AND collected_by = $2', [
        id,
        gateway.id,
        JSON.stringify(clean),
      ]);
      await this.notifications.publish(tx, reportOf(id));
    });
  }

  private watcher(topic: string) {
    return (wake: () => void) => this.notifications.subscribe(topic, wake);
  }
}
