import { Service } from '../../container.ts';
import { TenantRound } from '../../jobs/tenant-round.ts';
import type { Job } from '../../module.ts';
import { Runtime } from '../../runtime.ts';
import { EnrollmentService } from './enrollment.service.ts';
import { PresenceService, UNHEARD_OF } from './presence.service.ts';

@Service()
export class GatewayHousekeeping implements Job {
  readonly name = 'gateway-housekeeping';
  readonly everyMs = 60_000;

  constructor(
    private readonly runtime: Runtime,
    private readonly round: TenantRound,
    private readonly presence: PresenceService,
    private readonly enrollment: EnrollmentService,
  ) {}

  run(): Promise<void> {
    const due = `${UNHEARD_OF} UNION ALL SELECT FROM enrollment_tokens WHERE expires_at <= now()`;
    return this.round.runWhere(due, this.name, async (tenant) => {
      await this.enrollment.clearExpiredTokens(tenant);
      for (const { id, name } of await this.presence.retireReplaced(tenant)) {
        this.runtime.log.warn(
          { tenantId: tenant.tenantId, gatewayId: id },
          `The gateway ${name} vanished, and is retired`,
        );
      }
      for (const { id, name } of await this.presence.markSilent(tenant)) {
        this.runtime.log.warn({ tenantId: tenant.tenantId, gatewayId: id }, `The gateway ${name} has gone silent`);
      }
    });
  }
}
