import { z } from 'zod';
import { format, successions } from './bundle.ts';

/** The code with which a restored control plane refuses polls until the gateway has shown what it holds. */
export const RESTORED = 'CONTROL_PLANE_RESTORED';

/** The gateway's latest lease, as the control plane signed it. */
export const shownLease = z.object({ format, lease: z.string() });
/** Anyone may show a lease of this length. A longer one goes with the bundle, which only a known gateway may send. */
export const MAX_OPEN_LEASE_BYTES = 8 * 1024 * 1024 - 1024;
/** The same for its bundle, if it has one. `successions` are those of the lease. */
export const shownBundle = z.object({
  format,
  bundle: z.string().nullable(),
  successions,
  lease: z.string().optional(),
});
