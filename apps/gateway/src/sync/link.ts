import {
  type DiscoveredItem,
  farewellResponse,
  FORMAT,
  type Lease,
  type LeasedLock,
  ToolgateError,
} from '@toolgate/contracts';
import { ApprovalClient } from './approval-client.ts';
import { BudgetClient } from './budget-client.ts';
import { BundleKeeper } from './bundle-keeper.ts';
import { CatalogReporter } from './catalog-reporter.ts';
import { Connection } from './connection.ts';
import { AIR_GAPPED } from './control-plane-client.ts';
import { ensureEnrolled } from './enrollment.ts';
import { HandoverClient } from './handover-client.ts';
import { KeyKeeper } from './key-keeper.ts';
import { LeaseKeeper } from './lease-keeper.ts';
import type { LinkHooks, LinkOptions } from './link-options.ts';
import { PeopleClient } from './people-client.ts';
import { Poller } from './poller.ts';
import { Shipper } from './shipper.ts';
import { StatusKeeper } from './status-keeper.ts';
import { testify } from './testimony.ts';
import { Trouble } from './trouble.ts';
import { TrustedClock } from './trusted-clock.ts';

const FIRST_POLL_MS = 2_000;
const FAREWELL_MS = 500;
const CLOCK_SET_BACK =
  "The control plane's clock is behind a time that it signed earlier, so the gateway keeps its own. If that earlier time was wrong, stop the gateway and delete clock.json in its data folder.";

/** The gateway's side of its control plane: identity, time, configuration, revocations, and the way out for events. */
export class Link {
  readonly identity: { tenantId: string; gatewayId: string; group: string; name: string };
  readonly budgets: BudgetClient;
  readonly approvals: ApprovalClient;
  readonly handovers: HandoverClient;
  readonly people: PeopleClient;
  readonly origins: string[];
  private readonly bundles: BundleKeeper;
  private readonly keys: KeyKeeper;
  private readonly poller: Poller;
  private readonly reporter: CatalogReporter;
  private readonly timing: Trouble;
  private hooks!: LinkHooks;
  private status!: StatusKeeper;
  private shipper: Shipper | undefined;
  private tasks: Promise<void>[] = [];
  private revokedCount = 0;
  private halting = false;
  private stopped: Promise<void> | undefined;

  private constructor(
    private readonly options: LinkOptions,
    readonly connection: Connection,
    private readonly leases: LeaseKeeper,
  ) {
    const { enrollment, clock, log } = connection;
    const { tenantId, gatewayId, group, name } = enrollment;
    this.identity = { tenantId, gatewayId, group, name };
    this.approvals = new ApprovalClient(connection);
    this.budgets = new BudgetClient(connection);
    this.handovers = new HandoverClient(connection);
    this.origins = options.origins;
    this.bundles = new BundleKeeper(options.dataDir, enrollment, clock, leases, log);
    this.keys = new KeyKeeper(options.dataDir, connection);
    this.poller = new Poller(connection, {
      origins: this.origins,
      status: () => this.status.now(),
      onSuccessions: (successions) => this.keys.follow(successions),
      onLease: (lease, askedAt, jws) => this.acceptLease(lease, askedAt, jws),
      leaseNumber: () => leases.latest?.number,
      onRestored: () => this.helpRecover(),
      onBundle: (jws) => this.bundles.offer(jws, this.hooks.prepare),
    });
    this.reporter = new CatalogReporter(connection, this.poller);
    this.people = new PeopleClient(connection, this.poller);
    this.timing = new Trouble(log, 'Setting the time');
  }

  static async open(options: LinkOptions): Promise<Link> {
    const { dataDir, token, controlPlaneUrl, log, signal } = options;
    const enrollment = await ensureEnrolled(dataDir, token, signal, controlPlaneUrl);
    const connection = new Connection(enrollment, await TrustedClock.load(dataDir), log);
    return new Link(options, connection, await LeaseKeeper.load(dataDir));
  }

  /** Trusted time, in milliseconds since 1970. */
  now(): number {
    return this.connection.clock.now();
  }

  expired(): boolean {
    return this.revoked || this.now() >= (this.bundles.expiresAt() ?? 0);
  }

  get revoked(): boolean {
    return this.leases.revoked;
  }

  isRevoked(keyId: string): boolean {
    return this.leases.isRevoked(keyId, this.now());
  }

  locks(): LeasedLock[] {
    return this.leases.locks.list;
  }

  /** Whether a token of this person, issued at that time in milliseconds, is void. */
  isUserRevoked(userId: string, issuedAt: number): boolean {
    return this.leases.isUserRevoked(userId, issuedAt);
  }

  /** Resolves with a bundle in force: the latest if the control plane answers soon, else the stored one. */
  async start(hooks: LinkHooks): Promise<void> {
    const { connection, bundles, poller, leases, keys, identity } = this;
    const { dataDir, signal } = this.options;
    signal?.throwIfAborted();
    const giveUp = (): void => connection.stop();
    signal?.addEventListener('abort', giveUp);

    this.hooks = hooks;
    const shipping = () => this.shipper?.trouble;
    this.status = new StatusKeeper({ dataDir, identity, connection, leases, bundles, keys, poller, hooks, shipping });
    this.revokedCount = leases.countRevoked(this.now());
    if (this.revoked) void this.halt();
    else await bundles.restore(hooks.prepare);
    const syncing = connection.enrollment.airGapped ? await this.syncByFiles() : this.syncByNetwork();
    this.tasks = [...syncing, this.status.run(() => this.noticeRevocations())];
    await connection.until(() => poller.seenSerial !== undefined || poller.trouble.message !== null, FIRST_POLL_MS);
    if (!bundles.active && !this.revoked) connection.log.info('Waiting for a configuration from the control plane.');
    await connection.until(() => bundles.active !== undefined || this.revoked);
    if (this.revoked) await this.handInLastEvents();

    signal?.removeEventListener('abort', giveUp);
    if (connection.stopping.aborted) {
      await this.stop();
      throw signal?.reason ?? connection.stopping.reason;
    }
    if (this.revoked) throw revokedError(dataDir, hooks.spool.status().backlogEvents);
    this.status.reviewWarnings();
    await this.status.save();
  }

  /** Resolves once a bundle that reflects the items is in force, or the control plane is found unreachable. */
  report(server: string, items: DiscoveredItem[], version: string | null = null): Promise<void> {
    return this.reporter.report(server, items, version);
  }

  /** The address of the tenant's authorization server, as of the latest lease. */
  issuer(): string | undefined {
    return this.leases.issuer;
  }

  statusChanged(): void {
    this.poller.statusChanged();
  }

  /** The operator's command waits to see its lock in the status file. */
  localLocksChanged(): void {
    if (this.tasks.length === 0 || this.stopped) return;
    this.statusChanged();
    void this.status.save();
  }

  /** Ships what is left, for a moment. Close the spool afterwards. */
  stop(): Promise<void> {
    return (this.stopped ??= (async () => {
      this.connection.stop();
      await Promise.all(this.tasks);
      if (this.tasks.length > 0) await this.status.save();
      if (this.tasks.length > 0) await this.sayFarewell();
      await this.connection.client.close();
    })());
  }

  /** Only once it has started. */
  health() {
    return this.status.health();
  }

  /** Lets the control plane tell a replica that was scaled away from one that has gone missing with events or locks due. */
  private async sayFarewell(): Promise<void> {
    const { connected, spool } = this.health();
    if (!connected || spool.backlogEvents > 0) return;
    const request = { body: { format: FORMAT }, answer: farewellResponse, timeoutMs: FAREWELL_MS };
    await this.connection.client
      .post('farewell', { ...request, bearer: await this.connection.proof() })
      .catch(() => undefined);
  }

  private async acceptLease(lease: Lease, askedAt: number, jws: string): Promise<void> {
    if (this.connection.clock.correct(lease.issuedAt, askedAt)) this.timing.clear();
    else this.timing.set(CLOCK_SET_BACK);
    this.leases.accept(lease, jws);
    if (this.revoked) void this.halt();
    this.keys.replace(lease.replaceKey);
    this.leases.acceptLocks(lease);
    this.hooks.locks.refresh();
    this.people.endedGrants = new Set(lease.endedGrants);
    if (lease.endedGrants.length > 0) this.hooks.onGrantsEnded?.();
    this.noticeRevocations();
    await this.status.save();
  }

  private syncByNetwork(): Promise<void>[] {
    this.shipper = new Shipper(this.connection, this.hooks.spool);
    return [this.poller.run(), this.shipper.run(), this.reporter.run(), this.keys.run()];
  }

  private async syncByFiles(): Promise<Promise<void>[]> {
    const { connection, leases, bundles, poller, reporter } = this;
    const { FileSync } = await import('../air-gap/file-sync.ts');
    poller.trouble.message = AIR_GAPPED;
    const { dataDir } = this.options;
    return [new FileSync({ dataDir, connection, leases, bundles, poller, reporter, spool: this.hooks.spool }).run()];
  }

  private async helpRecover(): Promise<void> {
    await testify(this.connection, this.leases.latest?.jws, () => this.bundles.signed());
    this.connection.log.warn('The control plane was restored. Until an admin accepts that, the config in force stays.');
    this.reporter.reportAgain();
    this.shipper?.resendMissing();
  }

  private async halt(): Promise<void> {
    if (this.halting) return;
    this.halting = true;
    const { log } = this.connection;
    log.error('An admin has revoked this gateway. It refuses every call, and hands in its last audit events.');
    await this.hooks.halt?.().catch((err: unknown) => log.error({ err }, 'A part of the gateway did not stop cleanly'));
    this.status.halted = true;
    this.statusChanged();
  }

  /** Ends when the control plane has heard that there are none left, or takes none. */
  private async handInLastEvents(): Promise<void> {
    const { connection, poller, shipper } = this;
    await connection.until(() => {
      const { halted, spool } = poller.heard ?? {};
      return (halted && spool?.backlogEvents === 0) || (poller.trouble.message ?? shipper!.trouble.message) !== null;
    });
  }

  private noticeRevocations(): void {
    const before = this.revokedCount;
    this.revokedCount = this.leases.countRevoked(this.now());
    if (this.revokedCount > before) this.hooks.onRevocations();
  }
}

const revokedError = (dataDir: string, backlog: number): ToolgateError =>
  new ToolgateError(
    'GATEWAY_REVOKED',
    `An admin has revoked the gateway in ${dataDir}.${backlog > 0 ? ` It still holds ${backlog} audit events, which the control plane has not taken.` : ''}`,
    `${backlog > 0 ? 'Keep this folder: each start offers them again. ' : ''}For a new gateway, run "toolgate gateways enroll NAME" and use another --data-dir.`,
  );
