import { MAX_CATALOG_BYTES, MAX_OPEN_LEASE_BYTES, shownBundle, shownLease, syncPaths } from '@toolgate/contracts';
import type { FastifyInstance } from 'fastify';
import { Service } from '../../container.ts';
import type { Routes } from '../../module.ts';
import { bodyOf, type Sender, SenderService } from '../sync/sender.service.ts';
import { RecoveryService } from './recovery.service.ts';

/** Both take a gateway whose clock is wrong, since it gets the time only with its next lease. */
@Service()
export class RecoveryRoutes implements Routes {
  constructor(
    private readonly senders: SenderService,
    private readonly recovery: RecoveryService,
  ) {}

  register(app: FastifyInstance): void {
    app.post(syncPaths.showLease, { bodyLimit: MAX_OPEN_LEASE_BYTES + 1024 }, async (request) => {
      await this.recovery.hearLease(bodyOf(request, shownLease).lease);
      return {};
    });

    const onRequest = this.senders.identifier(app);
    app.post(syncPaths.showBundle, { onRequest, bodyLimit: 2 * MAX_CATALOG_BYTES }, async (request) => {
      const { tenant, gateway } = request.getDecorator<Sender>('sender');
      const { bundle, successions, lease } = bodyOf(request, shownBundle);
      if (lease) await this.recovery.hearLease(lease);
      await this.recovery.hearBundle(tenant, gateway, bundle, successions);
      return {};
    });
  }
}
