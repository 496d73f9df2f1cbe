import {
  approvalOpening,
  approvalRecall,
  approvalReturn,
  approvalSpend,
  approvalWatch,
  MAX_APPROVAL_REQUEST_BYTES,
  syncPaths,
} from '@toolgate/contracts';
import type { FastifyInstance } from 'fastify';
import { Service } from '../../container.ts';
import type { Routes } from '../../module.ts';
import { Runtime } from '../../runtime.ts';
import { Settings } from '../../settings.ts';
import { bodyOf, freshSender, hangUpOf, SenderService } from '../sync/sender.service.ts';
import { ReleaseService } from './release.service.ts';
import { RequestService } from './request.service.ts';

@Service()
export class ApprovalRoutes implements Routes {
  constructor(
    private readonly runtime: Runtime,
    private readonly settings: Settings,
    private readonly senders: SenderService,
    private readonly requests: RequestService,
    private readonly releases: ReleaseService,
  ) {}

  register(app: FastifyInstance): void {
    const onRequest = this.senders.identifier(app);

    app.post(syncPaths.openApproval, { onRequest, bodyLimit: MAX_APPROVAL_REQUEST_BYTES }, (request) => {
      const { tenant, arrivedAt } = freshSender(request);
      return this.requests.open(tenant, bodyOf(request, approvalOpening), arrivedAt, this.settings.urlFor(request));
    });

    app.post(syncPaths.watchApprovals, { onRequest }, async (request, reply) => {
      const { tenant } = freshSender(request);
      const { ids } = bodyOf(request, approvalWatch);
      return { decided: await this.requests.watch(tenant, ids, [hangUpOf(reply), this.runtime.stopping]) };
    });

    app.post(syncPaths.recallApproval, { onRequest }, async (request) => ({
      found: await this.requests.recall(freshSender(request).tenant, bodyOf(request, approvalRecall)),
    }));

    app.post(syncPaths.spendApproval, { onRequest }, (request) => {
      const { tenant, gateway } = freshSender(request);
      return this.releases.spend(tenant, gateway.id, bodyOf(request, approvalSpend));
    });

    app.post(syncPaths.returnApproval, { onRequest }, async (request) => {
      const { tenant } = freshSender(request);
      const { id, callId } = bodyOf(request, approvalReturn);
      await this.releases.giveBack(tenant, id, callId);
      return {};
    });
  }
}
