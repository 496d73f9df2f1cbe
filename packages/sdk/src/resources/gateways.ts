import {
  CreateEnrollmentToken,
  type CreateEnrollmentTokenMutationVariables,
  DeliverGatewayMessage,
  EnrollmentTokens,
  type GatewayFragment as Gateway,
  Gateways,
  RevokeEnrollmentToken,
  RevokeGateway,
  RotateGatewayKey,
} from '../generated/operations.ts';
import { pause } from '../pause.ts';
import type { Transport } from '../transport.ts';

const isSettled = ({ inSync, servers }: Gateway) => inSync && servers.every(({ state }) => state !== 'connecting');

export const gateways = (api: Transport) => ({
  list: (filter?: { revoked?: boolean; onlyOnline?: boolean; onlyLocked?: boolean }) => api.list(Gateways, filter),
  /** Makes the token that `toolgate gateway --token` takes. */
  enroll: (options: CreateEnrollmentTokenMutationVariables) => api.mutate(CreateEnrollmentToken, options),
  /** It can still hand in its audit events, unless `refuseEvents`. */
  revoke: (id: string, options: { refuseEvents?: boolean } = {}) => api.mutate(RevokeGateway, { id, ...options }),
  /** The gateway has replaced its key once `keyRotationAskedAt` is null again. */
  rotateKey: (id: string) => api.mutate(RotateGatewayKey, { id }),
  /** Takes a line of an air-gapped gateway's export, and gives the line that answers it. */
  deliver: async (message: string) => (await api.mutate(DeliverGatewayMessage, { message })).answer,
  listTokens: () => api.list(EnrollmentTokens),
  revokeToken: (id: string) => api.mutate(RevokeEnrollmentToken, { id }),

  /**
   * Waits until each online gateway enforces the latest state and has tried each of its servers.
   * Returns the online gateways that have not: they refused the bundle, or the time ran out.
   */
  async waitForSync({ timeoutMs = 10_000 } = {}): Promise<Gateway[]> {
    const deadline = performance.now() + timeoutMs;
    for (let ms = 10; ; ms = Math.min(ms * 1.5, 200)) {
      const pending = (await api.list(Gateways, { onlyOnline: true }).toArray()).filter(
        (each) => each.online && !isSettled(each),
      );
      if (pending.every(({ bundleProblem }) => bundleProblem) || performance.now() >= deadline) return pending;
      await pause(ms);
    }
  },
});
