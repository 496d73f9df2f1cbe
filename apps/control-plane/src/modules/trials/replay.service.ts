import { DAY_MS } from '@toolgate/contracts';
import { type Policy, prepareGuards } from '@toolgate/policy';
import { type RecordedCall, recordedCallOf, Replay } from '@toolgate/trials';
import { LRUCache } from 'lru-cache';
import { MAX_PAGE_SIZE } from '../../api/limits.ts';
import { Service } from '../../container.ts';
import type { TenantContext } from '../../database/tenant-context.ts';
import { AuditService } from '../audit/audit.service.ts';
import { ConfigService } from '../config/config.service.ts';
import { SettingService } from './setting.service.ts';
import { mapInSlices } from '../../slices.ts';
import type { PolicyReplay, PolicyReplayArgs } from './trial.types.ts';

const WEEK_MS = 7 * DAY_MS;
/** Short of the SDK's timeout, so that a long log gives a part of the answer and not none. */
const PATIENCE_MS = 45_000;

/** Calls that follow one another under one version of the config. */
function runsOf(calls: RecordedCall[]): RecordedCall[][] {
  const runs: RecordedCall[][] = [];
  for (const call of calls) {
    if (runs.at(-1)?.[0]!.configVersion === call.configVersion) runs.at(-1)!.push(call);
    else runs.push([call]);
  }
  return runs;
}

@Service()
export class ReplayService {
  constructor(
    private readonly settings: SettingService,
    private readonly configs: ConfigService,
    private readonly audit: AuditService,
  ) {}

  /** Holds one page of the log at a time, and no transaction between pages. */
  async replay(tenant: TenantContext, args: PolicyReplayArgs): Promise<PolicyReplay> {
    const deadline = Date.now() + PATIENCE_MS;
    const since = args.since ?? new Date(Date.now() - WEEK_MS);
    const { version, inForce, tried, registry, people, compile } = await this.settings.of(tenant, args.draft, 'named');
    await Promise.all([inForce, tried].map(({ config }) => prepareGuards(config)));
    const replay = new Replay({ inForce, draft: tried, registry, people, since: since.getTime() });
    const earlier = new LRUCache<number, Policy>({
      max: 3,
      fetchMethod: async (wanted) => compile((await this.configs.get(tenant, wanted)).config),
    });
    const policyAt = (wanted: number) =>
      wanted === version ? inForce : wanted >= 0 && wanted < version ? earlier.fetch(wanted) : undefined;

    const lookBack = Math.max(inForce.config.untrustedFor, tried.config.untrustedFor);
    const filter = { from: new Date(Math.max(0, since.getTime() - lookBack)), to: args.until };
    let after: string | null = null;
    let reached = since;
    do {
      const page = await this.audit.export(tenant, filter, { first: MAX_PAGE_SIZE, after });
      const calls = (await mapInSlices(page.nodes, recordedCallOf)).filter((call) => call !== undefined);
      for (const run of runsOf(calls)) {
        const recorded = await policyAt(run[0]!.configVersion);
        if (recorded) await prepareGuards(recorded.config);
        await mapInSlices(run, (call) => replay.add(call, recorded));
        reached = new Date(run.at(-1)!.createdAt);
      }
      after = page.nextCursor;
    } while (after !== null && Date.now() < deadline);
    return { ...replay.report(), version, since, stoppedAt: after === null ? null : reached };
  }
}
