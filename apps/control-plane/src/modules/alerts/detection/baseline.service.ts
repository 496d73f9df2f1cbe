import { chunksOf } from '@toolgate/contracts';
import { chart, settingsOf, type States, type Subject, subjectOf, type SubjectState, teach } from '@toolgate/detection';
import { Service } from '../../../container.ts';
import { packTexts, unpackTexts } from '../../../database/packed-values.ts';
import type { TenantContext, TenantTransaction } from '../../../database/tenant-context.ts';
import { ConfigService } from '../../config/config.service.ts';
import { AlertStore } from '../alert-store.service.ts';
import type { AlertRow } from '../alert.entity.ts';
import type { BaselineArgs, BaselinePoint } from '../trend.types.ts';

const HOUR = 3_600_000;
const LONGEST_CHART = 14 * 24 * HOUR;
/** Thousands of states at once would keep every request of the process waiting while they are parsed or written. */
const SLICE = 100;

/** Keeps what detection has learnt of each agent and person. Change it only in the alerts' turn. */
@Service()
export class BaselineService {
  constructor(
    private readonly store: AlertStore,
    private readonly configs: ConfigService,
  ) {}

  async load(tx: TenantTransaction, subjects: Subject[]): Promise<States> {
    const states: States = new Map();
    for (const slice of chunksOf(subjects, SLICE)) {
      const rows = await tx.rows<{ key: string; state: string }>(
        'SELECT key, state FROM detection_states WHERE key = ANY($1)',
        [slice.map(({ key }) => key)],
      );
      for (const { key, state } of rows) states.set(key, JSON.parse(state) as SubjectState);
    }
    return states;
  }

  async save(tx: TenantTransaction, subjects: Subject[], states: States): Promise<void> {
    const known = subjects.filter(({ key }) => states.has(key));
    for (const slice of chunksOf(known, SLICE)) {
      await tx.rows(
        `INSERT INTO detection_states (key, user_id, state) SELECT * FROM unnest($1::text[], $2::text[], ${unpackTexts('$3')})
         ON CONFLICT (tenant_id, key) DO UPDATE SET state = excluded.state, saved_at = now()`,
        [
          slice.map(({ key }) => key),
          slice.map(({ userId }) => userId),
          packTexts(slice.map(({ key }) => JSON.stringify(states.get(key)))),
        ],
      );
    }
  }

  async teach(tx: TenantTransaction, alert: AlertRow): Promise<void> {
    const { agentId, userId } = alert;
    if (agentId === null) return;
    const subjects = [subjectOf(agentId), ...(userId === null ? [] : [subjectOf(agentId, userId)])];
    const states = await this.load(tx, subjects);
    teach(states, alert);
    await this.save(tx, subjects, states);
  }

  /** From two days before the activity to six hours after it. Empty for an alert that is not about an agent. */
  around(tenant: TenantContext, { id, measure }: BaselineArgs): Promise<BaselinePoint[]> {
    return tenant.transaction(async (tx) => {
      const { agentId, userId, detector, evidence } = await this.store.get(tx, id);
      if (agentId === null) return [];
      const [person, agent] = [subjectOf(agentId, userId), subjectOf(agentId)];
      const states = await this.load(tx, [person, agent]);
      const state = states.get(person.key) ?? states.get(agent.key);
      const to = Math.min(Date.parse(evidence.to) + 6 * HOUR, Date.now());
      const from = Math.max(Date.parse(evidence.from) - 48 * HOUR, to - LONGEST_CHART);
      const settings = settingsOf((await this.configs.current(tx)).config);
      return state ? chart(state, measure ?? (detector === 'volume' ? 'bytes' : 'calls'), { from, to }, settings) : [];
    });
  }
}
