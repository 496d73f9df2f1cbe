import { type Bundle, type Lease, leasedLock } from '@toolgate/contracts';
import { z } from 'zod';
import { Stored } from './stored.ts';

const record = z.object({
  /** Of the newest bundle that was ever in force. */
  serial: z.int().nullable(),
  issuer: z.string().optional(),
  /** As it was signed, to show to a restored control plane. */
  latest: z.object({ number: z.int(), jws: z.string() }).optional(),
  revoked: z.boolean().optional(),
  renewals: z.array(z.object({ serial: z.int(), expiresAt: z.number() })),
  revokedKeys: z.array(z.tuple([z.string(), z.number()])),
  locks: z.object({ serial: z.int(), list: z.array(leasedLock) }),
  revokedUsers: z.array(z.tuple([z.string(), z.number()])),
});

/** What all leases so far add up to: which keys are revoked, what is locked, and how long a bundle stays in force. */
export class LeaseKeeper {
  /** False while revocations may be missing, because nothing readable is stored and no lease has come yet. */
  known: boolean;
  serial: number | null;
  locks: z.output<typeof record>['locks'];
  issuer: string | undefined;
  latest: z.output<typeof record>['latest'];
  /** The gateway itself. No later lease undoes it. */
  revoked: boolean;
  private renewals: z.output<typeof record>['renewals'];
  /** Only ever added to, so that no older or restored list revives a key. */
  private readonly revokedFrom: Map<string, number>;
  private readonly revokedBefore: Map<string, number>;
  private userRevocations = 0;
  private unsaved = false;

  private constructor(
    private readonly file: Stored<typeof record>,
    saved: z.output<typeof record> | undefined,
  ) {
    this.known = saved !== undefined;
    this.serial = saved?.serial ?? null;
    this.locks = saved?.locks ?? { serial: 0, list: [] };
    this.issuer = saved?.issuer;
    this.latest = saved?.latest;
    this.revoked = saved?.revoked ?? false;
    this.renewals = saved?.renewals ?? [];
    this.revokedFrom = new Map(saved?.revokedKeys);
    this.revokedBefore = new Map(saved?.revokedUsers);
  }

  static async load(dataDir: string): Promise<LeaseKeeper> {
    const file = new Stored(dataDir, 'lease.json', record);
    return new LeaseKeeper(file, await file.read().catch(() => undefined));
  }

  accept({ issuer, revoked = false, renews, revokedKeys, revokedUsers, number }: Lease, jws: string): void {
    for (const { id, from } of revokedKeys) {
      this.revokedFrom.set(id, Math.min(from, this.revokedFrom.get(id) ?? from));
    }
    for (const { id, before } of revokedUsers) {
      if (!this.isUserRevoked(id, before - 1)) this.userRevocations++;
      this.revokedBefore.set(id, Math.max(before, this.revokedBefore.get(id) ?? before));
    }
    // A lease for a bundle that is then refused must not cost the one in force its last renewal.
    const kept = ({ serial }: { serial: number }): boolean => serial === this.serial && serial !== renews?.serial;
    if (renews) this.renewals = [renews, ...this.renewals.filter(kept)];
    this.issuer = issuer;
    this.latest = { number, jws };
    this.revoked ||= revoked;
    this.known = true;
    this.unsaved = true;
  }

  /** An older list, as from a restored backup, can add a lock but lifts none. */
  acceptLocks({ revocationSerial: serial, locks }: Lease): void {
    const all = new Map([...this.locks.list, ...locks].map((lock) => [JSON.stringify(lock), lock]));
    this.locks = serial > this.locks.serial ? { serial, list: locks } : { ...this.locks, list: [...all.values()] };
    this.unsaved = true;
  }

  advanceTo(serial: number): void {
    this.serial = serial;
    this.unsaved = true;
  }

  expiryOf(bundle: Pick<Bundle, 'serial' | 'expiresAt'>): number {
    return this.renewals.find(({ serial }) => serial === bundle.serial)?.expiresAt ?? bundle.expiresAt;
  }

  isRevoked(keyId: string, now: number): boolean {
    return now >= (this.revokedFrom.get(keyId) ?? Infinity);
  }

  isUserRevoked(userId: string, issuedAt: number): boolean {
    return issuedAt < (this.revokedBefore.get(userId) ?? -Infinity);
  }

  countRevoked(now: number): number {
    return [...this.revokedFrom.values()].filter((from) => now >= from).length + this.userRevocations;
  }

  async save(): Promise<void> {
    if (!this.unsaved) return;
    this.unsaved = false;
    const { serial, issuer, revoked, latest, renewals, locks } = this;
    await this.file
      .write({
        serial,
        issuer,
        latest,
        revoked,
        renewals,
        locks,
        revokedKeys: [...this.revokedFrom],
        revokedUsers: [...this.revokedBefore],
      })
      .catch((error: unknown) => {
        this.unsaved = true;
        throw error;
      });
  }
}
