import { join } from 'node:path';
import type { Spool } from '@toolgate/audit-log';
import { type Bundle, type McpEndpoint, replicasOf, type SealingKey } from '@toolgate/contracts';
import { sealingKeyOf } from '@toolgate/signing';
import type { Telemetry } from '@toolgate/telemetry';
import { Claims } from './approvals/claims.ts';
import { Waiters } from './approvals/waiters.ts';
import { Canaries } from './canaries/canaries.ts';
import { CanaryFailures } from './canaries/failures.ts';
import { Deliveries } from './delivery/deliveries.ts';
import type { GroupState, GroupTerms } from './group/group-state.ts';
import { LocalState } from './group/local-state.ts';
import type { Share } from './group/open.ts';
import { Endpoint } from './inbound/endpoint.ts';
import { type Credential, credentialOf, identify } from './inbound/identify.ts';
import { LegacySessions } from './inbound/legacy-sessions.ts';
import { LegacyEra } from './inbound/legacy.ts';
import { Listeners } from './inbound/listeners.ts';
import { Methods } from './inbound/methods.ts';
import { ModernEra } from './inbound/modern.ts';
import type { Routes } from './inbound/server.ts';
import { Locks } from './locks/locks.ts';
import { OpenCalls } from './locks/open-calls.ts';
import { Discovery } from './oauth/discovery.ts';
import { ProviderTokens } from './oauth/provider-tokens.ts';
import { Subjects } from './oauth/subjects.ts';
import { Tokens } from './oauth/tokens.ts';
import { loadGroupKey } from './operator/group-key.ts';
import { Operator } from './operator/operator.ts';
import { originOf } from './origin.ts';
import { Recorder } from './pipeline/audit/recorder.ts';
import { loadGuards } from './pipeline/load-guards.ts';
import { RateLimiter } from './pipeline/rate-limiter.ts';
import type { Services } from './pipeline/services.ts';
import { Finder } from './registry/finder.ts';
import { Lists } from './registry/lists.ts';
import { Resolver } from './registry/resolver.ts';
import { Resources } from './registry/resources.ts';
import { Snapshot } from './registry/snapshot.ts';
import { definitionEvents } from './screening/definition-events.ts';
import { screenedAudience } from './screening/screened-audience.ts';
import type { GatewaySettings, Limits } from './settings.ts';
import type { Link } from './sync/link.ts';
import { CallObserver } from './telemetry/call-observer.ts';
import { observeHealth } from './telemetry/health-metrics.ts';
import { Upstreams } from './upstream/upstreams.ts';

/** Puts the parts together, and holds the bundle that is in force. */
export class Gateway implements Routes {
  readonly endpoint: Endpoint;
  readonly upstreams: Upstreams;
  readonly listeners: Listeners;
  readonly recorder: Recorder;
  readonly observer: CallObserver;
  readonly sealingKey: SealingKey;
  readonly locks: Locks;
  readonly waiters: Waiters;
  readonly discovery: Discovery;
  readonly subjects: Subjects;
  readonly group: GroupState;
  readonly canaries: Canaries;
  readonly deliveries: Deliveries;
  readonly #canaryFailures: CanaryFailures;
  readonly #tokens: Tokens;
  readonly #operator: Operator;
  #snapshot: Snapshot | undefined;
  #groupTerms: GroupTerms = { replicas: 1, untrustedFor: 0 };

  constructor(
    settings: GatewaySettings,
    limits: Limits,
    private readonly link: Link,
    private readonly spool: Spool,
    telemetry: Telemetry,
    share: Share,
  ) {
    const { dataDir, log } = settings;
    const groupKey = loadGroupKey(dataDir);
    const locks = (this.locks = new Locks(dataDir, link, () => {
      openCalls.cancelLocked();
      this.review();
      link.localLocksChanged();
    }));
    const openCalls = new OpenCalls(locks);
    const lists = new Lists({ get: (alias) => this.upstreams.get(alias) }, locks);
    this.#operator = new Operator(settings, groupKey);
    this.deliveries = new Deliveries(link.handovers, this.#operator);
    this.sealingKey = sealingKeyOf(groupKey.sealing.x);
    this.listeners = new Listeners(lists, locks);
    this.recorder = new Recorder(spool, (now) => originOf(link, now), groupKey.inputs);
    this.observer = new CallObserver(telemetry, link.connection);
    observeHealth(telemetry.metrics, link, () => this.#snapshot!.policy.config.offlineFor);
    this.#canaryFailures = new CanaryFailures(join(dataDir, 'canary-failures.json'));
    this.upstreams = new Upstreams({
      operator: this.#operator,
      grants: link.people,
      audience: screenedAudience(this.listeners, this.recorder),
      limits,
      log,
      egressRefused: (refusal) => this.recorder.egressRefused(refusal),
      hasPins: (server) => Boolean(this.#snapshot?.knows(server)),
      isPinned: (server, { kind, name, digest }) =>
        this.#snapshot?.offer(server, kind, name)?.pinned?.digest === digest,
      unpinned: (...found) => definitionEvents(this.#snapshot!, ...found).forEach((each) => this.recorder.found(each)),
      canaryFailureOf: (server, tool) => this.#canaryFailures.of(server, tool),
      report: (...report) => link.report(...report),
      changed: () => {
        lists.invalidate();
        this.review();
        link.statusChanged();
      },
    });

    const holders = () => this.#snapshot!.tokenHolders;
    this.discovery = new Discovery(link.origins, () => (holders().expected ? link.issuer() : undefined));
    this.subjects = new Subjects(dataDir, link, log);
    this.#tokens = new Tokens(link.origins, new ProviderTokens(link, this.subjects, holders), holders, () =>
      link.now(),
    );

    const { upstreams, recorder, listeners } = this;
    const resolver = new Resolver(upstreams, locks);
    this.waiters = new Waiters(link.approvals, resolver);
    this.group = share(new LocalState(dataDir, () => this.#groupTerms), {
      identity: link.identity,
      now: () => link.now(),
      changed: () => link.statusChanged(),
      log,
    });
    const services: Services = {
      lease: link,
      resolver,
      finder: new Finder(lists, locks),
      upstreams,
      recorder,
      observer: this.observer,
      rateLimiter: new RateLimiter(),
      group: this.group,
      locks,
      openCalls,
      budgets: link.budgets,
      approvals: link.approvals,
      waiters: this.waiters,
      claims: new Claims(),
      groupKey,
      log,
    };
    this.canaries = new Canaries(this.#canaryFailures, locks, services);
    const methods = new Methods(services, lists, new Resources(upstreams, resolver, locks, recorder));
    const sessions = new LegacySessions(groupKey.sessions, limits.sessionLifetimeMs, () => link.now());
    this.endpoint = new Endpoint(
      new LegacyEra(methods, sessions, listeners),
      new ModernEra(methods, listeners),
      services,
      limits,
    );
  }

  /** Compiles a bundle, or throws. The returned function swaps it in whole. */
  async prepare(bundle: Bundle): Promise<() => void> {
    const snapshot = new Snapshot(bundle);
    await loadGuards(bundle.config);
    await this.#operator.readOwnConfig();
    await this.#operator.unseal(bundle.secrets);
    const reconcile = this.upstreams.plan(bundle.config.servers);
    this.#operator.bindDestinations(bundle.config.notifications);
    return () => {
      this.#snapshot = snapshot;
      this.#groupTerms = {
        replicas: replicasOf(bundle.config, bundle.group),
        untrustedFor: bundle.config.untrustedFor,
      };
      this.#canaryFailures.release(snapshot);
      reconcile();
      this.canaries.follow(snapshot);
      this.deliveries.follow(bundle);
      this.review();
    };
  }

  credentialOf(authorization: string | undefined) {
    return credentialOf(authorization, this.#tokens);
  }

  identify(credential: Credential, at: McpEndpoint) {
    return this.#snapshot && identify(credential, at, this.#snapshot, this.link);
  }

  /** What callers may do has changed, so open streams and waiting calls are looked at again. */
  review(): void {
    this.listeners.review();
    this.waiters.review();
  }

  authFailed(address: string): void {
    this.recorder.authFailed(address);
  }

  get revoked(): boolean {
    return this.link.revoked;
  }

  unready(): string | undefined {
    if (this.link.revoked) return 'revoked';
    if (this.link.expired()) return 'configuration expired';
    return this.spool.status().problem ? 'audit log unavailable' : undefined;
  }
}
