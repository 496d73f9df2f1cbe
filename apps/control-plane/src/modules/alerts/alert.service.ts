import { severities } from '@toolgate/contracts';
import { And, Any, type FindOptionsWhere, LessThan, MoreThan, MoreThanOrEqual } from 'typeorm';
import { z } from 'zod';
import { type Page, type PageArgs, readPage } from '../../api/paging.ts';
import { Service } from '../../container.ts';
import type { TenantContext, TenantTransaction } from '../../database/tenant-context.ts';
import { parseInput } from '../../input.ts';
import { wakeUps } from '../../wake-ups.ts';
import { ConfigService } from '../config/config.service.ts';
import { LockService } from '../locks/lock.service.ts';
import { UserService } from '../users/user.service.ts';
import { AlertStore } from './alert-store.service.ts';
import { AlertRow } from './alert.entity.ts';
import type { Alert, AlertFilter, AlertsChange } from './alert.types.ts';
import { type AlertCount, type AlertCountArgs, MAX_PERIODS } from './trend.types.ts';

const byTime = {
  schema: z.tuple([z.iso.datetime(), z.string()]),
  of: ({ raisedAt, id }: Alert): [string, string] => [raisedAt, id],
};
const revision = z.int('Give a revision of these alerts');

function where(filter: AlertFilter): FindOptionsWhere<AlertRow> {
  const { status, minSeverity, detector, agentId, userId, assigneeId, from, to, changedSince } = filter;
  const period = [from && MoreThanOrEqual(from), to && LessThan(to)].filter((bound) => !!bound);
  const exact = Object.entries({ detector, agentId, userId, assigneeId }).filter(
    ([, value]) => typeof value === 'string',
  );
  return {
    ...Object.fromEntries(exact),
    ...(status && { status: Any(status) }),
    ...(minSeverity && { severity: Any(severities.slice(severities.indexOf(minSeverity))) }),
    ...(period.length > 0 && { raisedAt: And(...period) }),
    ...(changedSince && { revision: MoreThan(parseInput(revision, changedSince, 'revision')) }),
  };
}

/** Reads alerts. */
@Service()
export class AlertService {
  constructor(
    private readonly store: AlertStore,
    private readonly configs: ConfigService,
    private readonly users: UserService,
    private readonly locks: LockService,
  ) {}

  /** Newest first. */
  list(tenant: TenantContext, filter: AlertFilter, page: PageArgs): Promise<Page<Alert>> {
    return readPage(page, byTime, (before, limit) =>
      tenant.transaction(async (tx) => {
        const query = tx.db.createQueryBuilder(AlertRow, 'alert').where(where(filter));
        if (before)
          query.andWhere('(alert.raised_at, alert.id) < (:at, :id)', { at: new Date(before[0]), id: before[1] });
        const rows = await query.orderBy({ 'alert.raised_at': 'DESC', 'alert.id': 'DESC' }).limit(limit).getMany();
        return this.describe(tx, rows);
      }),
    );
  }

  get(tenant: TenantContext, id: string): Promise<Alert> {
    return tenant.transaction(async (tx) => (await this.describe(tx, [await this.store.get(tx, id)]))[0]!);
  }

  /** Oldest first. A period without an alert is left out. */
  counts(tenant: TenantContext, { filter, per }: AlertCountArgs): Promise<AlertCount[]> {
    return tenant.transaction(async (tx) => {
      const { timezone } = (await this.configs.current(tx)).config;
      const counts = await tx.db
        .createQueryBuilder(AlertRow, 'alert')
        .select('date_trunc(:per, alert.raised_at, :timezone)', 'at')
        .addSelect('alert.severity', 'severity')
        .addSelect('count(*)', 'count')
        .where(where(filter ?? {}))
        .setParameters({ per, timezone })
        .groupBy('1, 2')
        .orderBy({ at: 'DESC', severity: 'DESC' })
        .limit(MAX_PERIODS * severities.length)
        .getRawMany<AlertCount>();
      const periods = new Set([...new Set(counts.map(({ at }) => at.getTime()))].slice(0, MAX_PERIODS));
      return counts.filter(({ at }) => periods.has(at.getTime())).reverse();
    });
  }

  async *changes(tenant: TenantContext, ended: AbortSignal): AsyncGenerator<AlertsChange> {
    let told: number | undefined;
    for await (const _ of wakeUps((wake) => this.store.watch(tenant, wake), ended)) {
      const state = await tenant.transaction(async (tx) => ({
        revision: await this.store.revision(tx),
        open: await tx.db.countBy(AlertRow, { status: 'open' }),
      }));
      if (state.revision !== told) yield state;
      told = state.revision;
    }
  }

  private async describe(tx: TenantTransaction, rows: AlertRow[]): Promise<Alert[]> {
    const people = rows.flatMap(({ userId, assigneeId, history }) => [
      userId,
      assigneeId,
      ...history.map(({ actor }) => actor),
    ]);
    const addresses = await this.users.addressesOf(
      tx,
      [...new Set(people)].filter((id) => id !== null),
    );
    const addressOf = (id: string | null) => addresses.get(id!) ?? null;
    const locks = await this.locks.ofAlerts(
      tx,
      rows.map(({ id }) => id),
    );
    return (await this.store.publicForms(tx, rows)).map((alert, index) => {
      const row = rows[index]!;
      return {
        ...alert,
        userEmail: addressOf(row.userId),
        assigneeId: row.assigneeId,
        assigneeEmail: addressOf(row.assigneeId),
        closedAt: row.closedAt,
        revision: row.revision,
        lock: locks.find(({ alertId }) => alertId === row.id) ?? null,
        history: row.history.map((entry) => ({ ...entry, actorEmail: addressOf(entry.actor) })),
      };
    });
  }
}
