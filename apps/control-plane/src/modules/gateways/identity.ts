import { type PublicKey, ToolgateError } from '@toolgate/contracts';
import { peekAtSuccession } from '@toolgate/signing';
import type { TenantTransaction } from '../../database/tenant-context.ts';
import { EnrolledGateway } from './gateway.entity.ts';

/** A gateway that has proved who it is. */
export interface GatewayIdentity {
  id: string;
  name: string;
  group: string;
}

/** For the requests that a gateway had signed before it learned that its new key was accepted. */
const OLD_KEY_MS = 30_000;
const ENROL_AGAIN = 'Make a token with "toolgate gateways enroll NAME", and start the gateway with it.';

export function keysOf({ publicKey, keySuccessions, keyRotatedAt }: EnrolledGateway): PublicKey[] {
  const isFresh = keyRotatedAt && Date.now() - keyRotatedAt.getTime() < OLD_KEY_MS;
  return isFresh ? [peekAtSuccession(keySuccessions!.at(-1)!).from, publicKey] : [publicKey];
}

export async function findIdentity({ db }: TenantTransaction, id: string): Promise<EnrolledGateway> {
  const [gateway] = await db.find(EnrolledGateway, {
    select: {
      tenantId: true,
      id: true,
      name: true,
      group: true,
      publicKey: true,
      keySuccessions: true,
      keyRotationAskedAt: true,
      keyRotatedAt: true,
      revokedAt: true,
      eventsClosedAt: true,
    },
    where: { id },
  });
  if (!gateway)
    throw new ToolgateError('UNKNOWN_GATEWAY', 'The control plane does not know this gateway.', ENROL_AGAIN);
  return gateway;
}

export function requireUnrevoked({ revokedAt }: Pick<EnrolledGateway, 'revokedAt'>): void {
  if (revokedAt) throw new ToolgateError('GATEWAY_REVOKED', 'An admin has revoked this gateway.', ENROL_AGAIN);
}
