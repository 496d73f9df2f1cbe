import { hash } from 'node:crypto';
import { MAX_PAGE_SIZE } from '../../api/limits.ts';
import { Service } from '../../container.ts';
import type { TenantContext, TenantTransaction } from '../../database/tenant-context.ts';
import { requirePeriod } from '../../input.ts';
import { mapInSlices } from '../../slices.ts';
import { AlertService } from '../alerts/alert.service.ts';
import { AuditSummaryService } from '../audit/export/summary.service.ts';
import { ConfigService } from '../config/config.service.ts';
import { UserService } from '../users/user.service.ts';
import { accessOf } from './access.ts';
import {
  type EvidenceReport,
  MAX_REPORT_ROWS,
  type ReportArgs,
  type ReportedAccess,
  type ReportedAlert,
} from './report.types.ts';

/** One more than is shown, to tell whether there are more. */
const LIMIT = MAX_REPORT_ROWS + 1;

@Service()
export class ReportService {
  constructor(
    private readonly configs: ConfigService,
    private readonly users: UserService,
    private readonly summaries: AuditSummaryService,
    private readonly alerts: AlertService,
  ) {}

  report(tenant: TenantContext, period: ReportArgs): Promise<EvidenceReport> {
    requirePeriod(period.from, period.to);
    return tenant.transaction(
      async (tx) => {
        const lists = {
          events: await this.summaries.kinds(tx, period, LIMIT),
          access: await this.access(tx, period),
          activity: await this.summaries.activity(tx, period, LIMIT),
          approvals: await this.summaries.decisions(tx, period, LIMIT),
          alerts: await this.raised(tx, period),
        };
        const cut = Object.entries(lists).flatMap(([name, rows]) =>
          rows.splice(MAX_REPORT_ROWS).length > 0 ? name : [],
        );
        return {
          tenant: (await this.configs.current(tx)).config.tenant,
          from: period.from,
          to: period.to,
          ...lists,
          cut,
        };
      },
      { snapshot: true },
    );
  }

  private async raised(tx: TenantTransaction, period: ReportArgs): Promise<ReportedAlert[]> {
    const rows: ReportedAlert[] = [];
    let after: string | null = null;
    do {
      const page = await this.alerts.list(tx, period, { first: MAX_PAGE_SIZE, after });
      for (const { id, raisedAt, severity, detector, agentId, summary, status } of page.nodes) {
        rows.push({ id, raisedAt: new Date(raisedAt), severity, detector, agentId, summary, status });
      }
      after = page.nextCursor;
    } while (after && rows.length < LIMIT);
    return rows;
  }

  /** A row lasts over as many versions of the config as leave it the same. */
  private async access(tx: TenantTransaction, { from, to }: ReportArgs): Promise<ReportedAccess[]> {
    const ids = new Map((await this.users.allFacts(tx)).map(({ id, email }) => [email.toLowerCase(), id]));
    const rows: ReportedAccess[] = [];
    let open = new Map<string, ReportedAccess>();
    for await (const { version, config, createdAt } of this.configs.during(tx, from, to)) {
      const addressOf = (who: string) => (Object.hasOwn(config.users, who) ? config.users[who]!.email : who);
      const idOf = (who: string) => ids.get(addressOf(who).toLowerCase()) ?? 'a person who has no access now';
      const current = new Map<string, ReportedAccess>();
      const digests = new Map<object, string>();
      await mapInSlices(accessOf(config, idOf), (access) => {
        if (!digests.has(access.tools)) digests.set(access.tools, hash('sha256', JSON.stringify(access.tools)));
        const key = JSON.stringify({ ...access, tools: digests.get(access.tools) });
        const row = open.get(key) ?? { ...access, version, since: createdAt, until: null };
        if (!open.delete(key) && rows.length < LIMIT) rows.push(row);
        current.set(key, row);
      });
      for (const ended of open.values()) ended.until = createdAt;
      open = current;
    }
    return rows.sort((a, b) => a.agentId.localeCompare(b.agentId));
  }
}
