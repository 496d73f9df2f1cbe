import { FEATURES, type GatewayStatus, VERSION } from '@toolgate/contracts';
import { Warnings } from '@toolgate/serving';
import type { BundleKeeper } from './bundle-keeper.ts';
import type { Connection } from './connection.ts';
import type { KeyKeeper } from './key-keeper.ts';
import type { LeaseKeeper } from './lease-keeper.ts';
import type { LinkHooks } from './link-options.ts';
import type { Poller } from './poller.ts';
import { statusFile } from './status-file.ts';
import { Trouble } from './trouble.ts';
import { pause } from './waiting.ts';
import { warningsOf } from './warnings.ts';

const HEARTBEAT_MS = 1_000;
/** While nothing else changes, the time is saved only at every so many heartbeats. */
const BEATS_PER_SAVE = 5;

interface Parts {
  dataDir: string;
  identity: { tenantId: string; gatewayId: string; group: string; name: string };
  connection: Connection;
  leases: LeaseKeeper;
  bundles: BundleKeeper;
  keys: KeyKeeper;
  poller: Poller;
  hooks: LinkHooks;
  /** Undefined for a gateway that syncs by files. */
  shipping: () => Trouble | undefined;
}

/** Tells how the gateway stands: to the control plane, and to its own data folder. */
export class StatusKeeper {
  /** Whether a revoked gateway has stopped its parts. */
  halted = false;
  private readonly warnings: Warnings;
  private readonly saving: Trouble;

  constructor(private readonly parts: Parts) {
    this.warnings = new Warnings(parts.connection.log);
    this.saving = new Trouble(parts.connection.log, "Saving the gateway's state");
  }

  now(): GatewayStatus {
    const { hooks, bundles, shipping } = this.parts;
    const { active, trouble } = bundles;
    const spool = hooks.spool.status();
    return {
      version: VERSION,
      features: FEATURES,
      sharing: hooks.sharing?.(),
      active: active ? { serial: active.serial, configVersion: active.configVersion } : null,
      bundleProblem: trouble.message,
      servers: hooks.servers(),
      sealingKey: hooks.sealingKey,
      localLocks: hooks.locks.local,
      warnings: this.warnings.list,
      offlineFor: active?.offlineFor,
      halted: this.halted,
      spool: { ...spool, problem: spool.problem ?? shipping()?.message ?? null },
    };
  }

  health() {
    const { poller, bundles } = this.parts;
    const connected = poller.trouble.message === null && poller.seenSerial !== undefined;
    return { ...this.now(), connected, expiresAt: bundles.expiresAt() };
  }

  reviewWarnings(): void {
    const { connection, leases, bundles, poller, hooks, shipping } = this.parts;
    const { active } = bundles;
    const now = connection.clock.now();
    const own = warningsOf({
      now,
      bundle: active && { expiresAt: bundles.expiresAt()!, offlineFor: active.offlineFor },
      skewMs: Date.now() - connection.clock.controlPlaneTime(),
      spool: hooks.spool.status(),
      backlogBytes: hooks.spool.backlogBytes(),
      shipping: shipping()?.message === null,
    });
    if (this.warnings.update(leases.revoked ? [] : [...own, ...(hooks.warnings?.(now) ?? [])])) poller.statusChanged();
  }

  async run(onBeat: () => void): Promise<void> {
    const { connection, bundles, poller } = this.parts;
    for (let beats = 1, saved = ''; !connection.stopping.aborted; beats++) {
      await pause(HEARTBEAT_MS, connection.stopping);
      onBeat();
      this.reviewWarnings();
      const status = this.now();
      const [spool, heard] = [status.spool, poller.reported?.spool];
      const drained = spool.backlogEvents === 0 && heard?.backlogEvents !== 0;
      if (drained || spool.problem !== heard?.problem) poller.statusChanged();
      const expired = connection.clock.now() >= (bundles.expiresAt() ?? 0);
      const state = JSON.stringify([status, expired, poller.trouble.message]);
      if (state !== saved || beats % BEATS_PER_SAVE === 0) await this.save();
      saved = state;
    }
  }

  /** What cannot be saved still holds in memory, and a later heartbeat tries again. */
  async save(): Promise<void> {
    const { dataDir, identity, connection, leases, keys, poller } = this.parts;
    const { clock, client, stopping } = connection;
    const { connected, expiresAt, ...status } = this.health();
    const snapshot = {
      ...identity,
      ...status,
      revoked: leases.revoked,
      pid: stopping.aborted ? null : process.pid,
      updatedAt: new Date().toISOString(),
      expiresAt: expiresAt === null ? null : new Date(expiresAt).toISOString(),
      controlPlane: { url: client.url, connected, problem: poller.trouble.message },
    };
    try {
      await keys.save();
      await leases.save();
      await Promise.all([clock.save(), statusFile(dataDir).write(snapshot, { fsync: false })]);
      this.saving.clear();
    } catch (error) {
      this.saving.set(`${(error as NodeJS.ErrnoException).code}: free space in ${dataDir}, or make it writable.`);
    }
  }
}
