import {
  budgetRequest,
  catalogReport,
  enrollRequest,
  gatewayKeyRequest,
  grantRequest,
  MAX_CATALOG_BYTES,
  pollRequest,
  subjectRequest,
  syncPaths,
} from '@toolgate/contracts';
import type { FastifyInstance } from 'fastify';
import { Service } from '../../container.ts';
import type { Routes } from '../../module.ts';
import { Settings } from '../../settings.ts';
import { SpendingService } from '../budgets/spending.service.ts';
import { GrantTokenService } from '../connections/grant-token.service.ts';
import { EnrollmentService } from '../gateways/enrollment.service.ts';
import { PresenceService } from '../gateways/presence.service.ts';
import { SuccessionService } from '../gateways/succession.service.ts';
import { ProviderTokenService } from '../oauth/provider-token.service.ts';
import { LeaseCountService } from '../recovery/lease-count.service.ts';
import { CatalogService } from '../registry/catalog.service.ts';
import { PollService } from './poll.service.ts';
import { RevocationService } from './revocation.service.ts';
import { bodyOf, freshSender, hangUpOf, type Sender, SenderService } from './sender.service.ts';

const MAX_POLL_BYTES = 8 * 1024 * 1024;

@Service()
export class SyncRoutes implements Routes {
  constructor(
    private readonly senders: SenderService,
    private readonly enrollment: EnrollmentService,
    private readonly presence: PresenceService,
    private readonly polls: PollService,
    private readonly revocations: RevocationService,
    private readonly successions: SuccessionService,
    private readonly catalogs: CatalogService,
    private readonly grants: GrantTokenService,
    private readonly spending: SpendingService,
    private readonly providerTokens: ProviderTokenService,
    private readonly leases: LeaseCountService,
    private readonly settings: Settings,
  ) {}

  register(app: FastifyInstance): void {
    const onRequest = this.senders.identifier(app);

    app.post(syncPaths.enroll, (request) => this.enrollment.enroll(bodyOf(request, enrollRequest)));

    app.post(syncPaths.key, async (request) => {
      await this.successions.accept(bodyOf(request, gatewayKeyRequest).succession);
      return {};
    });

    const pollOptions = { onRequest: this.senders.identifier(app, 'poll'), bodyLimit: MAX_POLL_BYTES };
    app.post(syncPaths.poll, pollOptions, (request, reply) => {
      const { stale, revoked, ...sender } = request.getDecorator<Sender>('sender');
      const publicUrl = this.settings.urlFor(request);
      const poll = { ...sender, publicUrl, request: bodyOf(request, pollRequest), abandoned: hangUpOf(reply) };
      if (revoked) return this.revocations.answer(poll, stale);
      return stale ? this.polls.leaseOnly(poll) : this.polls.answer(poll);
    });

    app.post(syncPaths.farewell, { onRequest }, async (request) => {
      const { tenant, gateway } = freshSender(request);
      await this.presence.recordFarewell(tenant, gateway);
      return {};
    });

    app.post(syncPaths.catalog, { onRequest, bodyLimit: MAX_CATALOG_BYTES }, async (request) => {
      const { tenant, gateway } = freshSender(request);
      const { server, version, items } = bodyOf(request, catalogReport);
      await this.leases.requireNoHold(tenant);
      return { serial: await this.catalogs.record(tenant, gateway.group, server, items, version) };
    });

    app.post(syncPaths.grant, { onRequest }, (request) => {
      const { tenant, gateway } = freshSender(request);
      return this.grants.answer(tenant, gateway.group, bodyOf(request, grantRequest), this.settings.urlFor(request));
    });

    app.post(syncPaths.subject, { onRequest }, (request) =>
      this.providerTokens.resolveSubject(freshSender(request).tenant, bodyOf(request, subjectRequest).token),
    );

    app.post(syncPaths.providerKeys, { onRequest }, async (request) => ({
      serial: await this.providerTokens.refreshKeys(freshSender(request).tenant),
    }));

    app.post(syncPaths.budgets, { onRequest, bodyLimit: MAX_POLL_BYTES }, (request) =>
      this.spending.settle(freshSender(request).tenant, bodyOf(request, budgetRequest)),
    );
  }
}
