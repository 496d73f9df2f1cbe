import { type Config, severities, type Severity, ToolgateError } from '@toolgate/contracts';
import { type Finding, mayContain } from '@toolgate/detection';
import { Service } from '../../container.ts';
import type { TenantTransaction } from '../../database/tenant-context.ts';
import { LockService } from '../locks/lock.service.ts';
import type { LockChange } from '../locks/lock.types.ts';
import { AlertStore } from './alert-store.service.ts';
import { type AlertRow, isClosed } from './alert.entity.ts';
import type { ContainArgs } from './alert.types.ts';

export const servesMany = ({ agents }: Config, agentId: string | null): boolean =>
  agentId !== null && agents[agentId]?.users !== undefined;

const isAtLeast = ({ severity }: { severity: Severity }, least: Severity) =>
  severities.indexOf(severity) >= severities.indexOf(least);

/** Locks an alert's agent and person. Call it in the alerts' turn. */
@Service()
export class ContainmentService {
  constructor(
    private readonly store: AlertStore,
    private readonly locks: LockService,
  ) {}

  async contain(tx: TenantTransaction, row: AlertRow, terms: Omit<ContainArgs, 'id'>): Promise<LockChange> {
    const { id: alertId, agentId: agent } = row;
    const { confirm, wholeAgent, expiresIn, note } = terms;
    if (agent === null) {
      const remedy = 'To stop calls to a server, use "toolgate lock --server NAME".';
      throw new ToolgateError('INVALID_INPUT', 'This alert is not about an agent.', remedy);
    }
    const user = wholeAgent ? null : row.userId;
    const reason = `Contains alert ${alertId}`;
    const change = await this.locks.lockForAlert(tx, { alertId, agent, user, confirm, expiresIn, reason });
    const facts = { lockId: change.lock.id, confirm, wholeAgent: user === null, until: change.lock.until };
    await this.store.save(tx, row, { action: 'contained', note, facts, quiet: isClosed(row) });
    return change;
  }

  async release(tx: TenantTransaction, row: AlertRow, note?: string | null): Promise<LockChange> {
    const change = await this.locks.unlockForAlert(tx, row.id);
    if (!change)
      throw new ToolgateError(
        'NOT_FOUND',
        'No lock contains this alert.',
        'See the others with "toolgate locks list".',
      );
    await this.store.save(tx, row, {
      action: 'released',
      note,
      facts: { lockId: change.lock.id },
      quiet: isClosed(row),
    });
    return change;
  }

  /** Does what the tenant has asked for, once `findings` have joined an alert. */
  async respond(tx: TenantTransaction, row: AlertRow, findings: Finding[], config: Config): Promise<void> {
    const { action, from, for: millis } = config.detection.contain;
    if (action === 'off' || isClosed(row) || !isAtLeast(row, from)) return;
    // Once for each alert, so that an analyst's release holds.
    if (row.history.some((entry) => entry.action === 'contained' || entry.action === 'released')) return;
    // Nobody who shares an agent can get it locked for the others, or for one of them.
    const isOwnDoing = (finding: Finding) =>
      row.userId !== null && finding.userId === row.userId && isAtLeast(finding, 'high');
    const shared = servesMany(config, row.agentId);
    if (!findings.some((finding) => mayContain(finding) && (!shared || isOwnDoing(finding)))) return;
    const expiresIn = millis === undefined ? null : `${Math.ceil(millis)}ms`;
    await this.contain(tx, row, { confirm: action === 'confirm', wholeAgent: false, expiresIn });
  }
}
