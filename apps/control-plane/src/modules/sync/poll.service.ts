import { POLL_WAIT_MS, type PollRequest, type PollResponse, SHORTEST_POLL_WAIT_MS } from '@toolgate/contracts';
import { Service } from '../../container.ts';
import { Runtime } from '../../runtime.ts';
import { waitFor } from '../../wake-ups.ts';
import { ConfigService } from '../config/config.service.ts';
import { PresenceService } from '../gateways/presence.service.ts';
import { LeaseCountService } from '../recovery/lease-count.service.ts';
import { VersionService } from '../registry/version.service.ts';
import { SerialService } from '../serials/serial.service.ts';
import { SigningKeyService } from '../signing-keys/signing-key.service.ts';
import { BundleService } from './bundle.service.ts';
import { type LeaseRequest, LeaseService, type LeaseState } from './lease.service.ts';

interface Poll extends LeaseRequest {
  arrivedAt: Date;
  /** Fires when the gateway hangs up. */
  abandoned: AbortSignal;
}

const isBehind = (has: number | null, latest: number) => has === null || has < latest;

const needsBundle = ({ bundleSerial }: PollRequest, { serial, hold }: LeaseState) =>
  hold === undefined && isBehind(bundleSerial, serial);

const isNews = (request: PollRequest, state: LeaseState) =>
  state.revoked || needsBundle(request, state) || isBehind(request.revocationSerial, state.terms.revocationSerial);

/** Varied, so that gateways that came back together after a restart do not keep arriving together. */
const longestWait = (offlineFor: number) =>
  Math.min(POLL_WAIT_MS * (1 - Math.random() / 5), Math.max(offlineFor / 3, SHORTEST_POLL_WAIT_MS));

/** Answers gateways' long polls. A waiting poll holds no database connection. */
@Service()
export class PollService {
  constructor(
    private readonly runtime: Runtime,
    private readonly serials: SerialService,
    private readonly configs: ConfigService,
    private readonly presence: PresenceService,
    private readonly versions: VersionService,
    private readonly bundles: BundleService,
    private readonly leases: LeaseService,
    private readonly counts: LeaseCountService,
    private readonly signingKeys: SigningKeyService,
  ) {}

  async answer(poll: Poll): Promise<PollResponse> {
    const { tenant, gateway, request, arrivedAt, abandoned } = poll;
    const waitMs = await tenant.transaction(async (tx) => {
      await this.counts.requireHeard(tx, gateway, request);
      await this.signingKeys.requireKnown(tx, request.signingKey);
      const wait = request.wait ? longestWait((await this.configs.current(tx)).config.offlineFor) : 0;
      await this.presence.recordPoll(tx, gateway, request, arrivedAt, wait);
      await this.versions.noteSeen(tx, request.status.servers);
      return wait;
    });
    const state = await this.awaitNews(poll, waitMs);
    if (abandoned.aborted) await this.presence.recordHangUp(tenant, gateway, arrivedAt);

    // A revocation goes ahead on its own, because a large bundle takes a while to build, send and load.
    const revokes =
      request.wait && request.revocationSerial !== null && request.revocationSerial < state.terms.revocationSerial;
    if (state.revoked || abandoned.aborted || revokes || !needsBundle(request, state))
      return this.leases.issue(poll, state);
    const { jws, ...built } = await this.bundles.get(tenant, gateway.group, state);
    return { ...(await this.leases.issue(poll, { ...state, ...built })), bundle: jws };
  }

  /** All that a poll with a stale proof gets: it may be a replay, so its status is not recorded either. */
  async leaseOnly(poll: Poll): Promise<PollResponse> {
    await this.counts.requireHeard(poll.tenant, poll.gateway, poll.request);
    return this.leases.issue(poll, await this.leases.read(poll));
  }

  /** Most polls end without news. A wake-up that was lost does no harm, as the next poll begins with a read. */
  private async awaitNews(poll: Poll, waitMs: number): Promise<LeaseState> {
    let latest: LeaseState | undefined;
    await waitFor(
      (wake) => this.serials.watch(poll.tenant, wake),
      async () => isNews(poll.request, (latest = await this.leases.read(poll))),
      waitMs,
      [poll.abandoned, this.runtime.stopping],
    );
    return latest ?? this.leases.read(poll);
  }
}
