import { FORMAT, MAX_OPEN_LEASE_BYTES, RESTORED } from '@toolgate/contracts';
import { signedLease } from '@toolgate/signing';
import { z } from 'zod';
import type { Connection } from './connection.ts';
import { Refused } from './control-plane-client.ts';

/** A restored control plane does not know a gateway that enrolled, or replaced its key, after its backup. */
export const suggestsRestore = (error: unknown): boolean =>
  error instanceof Refused && [RESTORED, 'UNKNOWN_GATEWAY', 'BAD_SIGNATURE'].includes(error.code);

/** They lead from any earlier signing key to the one that signed what this gateway holds. */
export const successionsIn = (lease: string | undefined) => (lease ? signedLease.peek(lease).successions : undefined);

/** Shows a restored control plane what it signed and has lost. The bundle goes only to one that knows the gateway. */
export async function testify(connection: Connection, lease: string | undefined, bundle: () => Promise<string | null>) {
  const { client, stopping: signal } = connection;
  const answer = z.object({});
  const long = lease && lease.length > MAX_OPEN_LEASE_BYTES ? lease : undefined;
  if (lease && !long) await client.post('showLease', { body: { format: FORMAT, lease }, answer, signal });
  const body = { format: FORMAT, bundle: await bundle(), successions: successionsIn(lease), lease: long };
  await client.post('showBundle', { body, answer, bearer: await connection.proof(), signal });
}
