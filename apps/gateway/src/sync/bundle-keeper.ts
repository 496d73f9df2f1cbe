import { type Bundle, type PublicKey, ToolgateError } from '@toolgate/contracts';
import { signedBundle } from '@toolgate/signing';
import type { Logger } from 'pino';
import { z } from 'zod';
import type { Enrollment } from './enrollment.ts';
import type { LeaseKeeper } from './lease-keeper.ts';
import { Stored } from './stored.ts';
import { Trouble } from './trouble.ts';
import type { TrustedClock } from './trusted-clock.ts';

/** Compiles a bundle or throws. The function that it returns puts the bundle in force. */
export type Prepare = (bundle: Bundle) => Promise<() => void>;

const bundleFile = z.object({ jws: z.string() });
const fileIn = (dataDir: string) => new Stored(dataDir, 'bundle.json', bundleFile);

/** Unverified, and so only for checking what an operator has typed. Undefined if none can be read. */
export const readStoredBundle = (dataDir: string): Promise<Bundle | undefined> =>
  fileIn(dataDir)
    .read()
    .then((stored) => stored && signedBundle.peek(stored.jws))
    .catch(() => undefined);

/** Decides which bundle is in force. A refused one leaves the last good one where it is. */
export class BundleKeeper {
  active: (Pick<Bundle, 'serial' | 'configVersion' | 'expiresAt'> & { offlineFor: number }) | undefined;
  readonly trouble: Trouble;
  private readonly file: Stored<typeof bundleFile>;

  constructor(
    dataDir: string,
    private readonly enrollment: Enrollment,
    private readonly clock: TrustedClock,
    private readonly leases: LeaseKeeper,
    private readonly log: Logger,
  ) {
    this.file = fileIn(dataDir);
    this.trouble = new Trouble(log, 'Loading the configuration');
  }

  expiresAt(): number | null {
    return this.active ? this.leases.expiryOf(this.active) : null;
  }

  /** The stored bundle, as it was signed. */
  async signed(): Promise<string | null> {
    return (await this.file.read().catch(() => undefined))?.jws ?? null;
  }

  /** An expired bundle is restored too, so that callers learn why they are refused. */
  async restore(prepare: Prepare): Promise<void> {
    try {
      const stored = await this.file.read().catch(() => {
        throw unusable(`${this.file.path} is damaged.`);
      });
      if (!stored) return;
      if (!this.leases.known) throw unusable('The stored list of revoked keys is missing or damaged.');
      // The gateway may have stopped between a rotation and the first bundle of the new key.
      const bundle = await this.verify(stored.jws, this.enrollment.formerKeys);
      this.swap(bundle, await prepare(bundle));
    } catch (error) {
      this.trouble.set(error);
    }
  }

  /** Whether the bundle is now in force. */
  async offer(jws: string, prepare: Prepare): Promise<boolean> {
    try {
      const bundle = await this.verify(jws);
      if (bundle.serial === this.active?.serial) throw refused(`Bundle ${bundle.serial} came in place of a newer one.`);
      const expiresAt = this.leases.expiryOf(bundle);
      if (this.clock.now() >= expiresAt) {
        throw refused(`Bundle ${bundle.serial} expired at ${new Date(expiresAt).toISOString()}.`);
      }
      const swap = await prepare(bundle);
      await this.file.write({ jws });
      this.swap(bundle, swap);
      this.trouble.clear();
      return true;
    } catch (error) {
      this.trouble.set(error);
      return false;
    }
  }

  private async verify(jws: string, formerKeys: PublicKey[] = []): Promise<Bundle> {
    const { signingKey, tenantId, group } = this.enrollment;
    const bundle = await signedBundle.verifyWithAny(jws, [...formerKeys, signingKey]);
    if (bundle.tenantId !== tenantId) throw refused(`Bundle ${bundle.serial} is for another tenant.`);
    if (bundle.group !== group)
      throw refused(`Bundle ${bundle.serial} is for group "${bundle.group}", not "${group}".`);
    if (bundle.serial < (this.leases.serial ?? 0)) {
      throw refused(`Bundle ${bundle.serial} is older than bundle ${this.leases.serial}, which was in force.`);
    }
    return bundle;
  }

  private swap({ serial, configVersion, expiresAt, config }: Bundle, swap: () => void): void {
    this.active = { serial, configVersion, expiresAt, offlineFor: config.offlineFor };
    this.leases.advanceTo(serial);
    swap();
    this.log.info({ serial, configVersion }, 'Configuration in force.');
  }
}

const refused = (message: string): ToolgateError =>
  new ToolgateError(
    'BUNDLE_REFUSED',
    message,
    "Check the control plane's clock and data, and what lies on the way to it.",
  );

const unusable = (message: string): ToolgateError =>
  new ToolgateError('BUNDLE_REFUSED', message, 'The gateway serves again once it reaches its control plane.');
