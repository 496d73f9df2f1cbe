import { Service } from '../../container.ts';
import { TenantRound } from '../../jobs/tenant-round.ts';
import type { Job } from '../../module.ts';
import { DeletionService } from './deletion.service.ts';

/** Takes up a deletion whose replica stopped in the middle of it. */
@Service()
export class UnfinishedDeletions implements Job {
  readonly name = 'unfinished-deletions';
  readonly everyMs = 300_000;

  constructor(
    private readonly round: TenantRound,
    private readonly deletion: DeletionService,
  ) {}

  run(): Promise<void> {
    const due = `SELECT FROM tenants WHERE deleting_since < now() - interval '1 minute'`;
    return this.round.runWhere(due, this.name, (tenant) => this.deletion.finish(tenant));
  }
}
