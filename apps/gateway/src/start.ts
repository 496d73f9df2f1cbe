import { once } from 'node:events';
import { join } from 'node:path';
import { Spool } from '@toolgate/audit-log';
import { ServerCertificate } from '@toolgate/serving';
import { gatewayService, Telemetry } from '@toolgate/telemetry';
import { lockFolder } from './folder-lock.ts';
import { Gateway } from './gateway.ts';
import { loadSharing } from './group/open.ts';
import { tuneHeap } from './heap.ts';
import { InboundServer } from './inbound/server.ts';
import { originsOf } from './oauth/origins.ts';
import { originOf } from './origin.ts';
import { defaultLimits, type GatewaySettings } from './settings.ts';
import { requireTls } from './sync/control-plane-client.ts';
import { Link } from './sync/link.ts';

/** A call's default timeout. */
const DRAIN_MS = 30_000;
const LAST_ANSWERS_MS = 500;

export interface RunningGateway {
  mcpUrl: string;
  /** For `delayMs` it is no longer ready, but still serves. */
  stop(delayMs?: number): Promise<void>;
}

/** Resolves once each server's tools are in force, or that server has been found unreachable. */
export async function startGateway(settings: GatewaySettings): Promise<RunningGateway> {
  const { dataDir, token, log, signal = new AbortController().signal } = settings;
  const given = Object.entries(settings.limits).filter(([, value]) => value !== undefined);
  const limits = { ...defaultLimits, ...Object.fromEntries(given) };
  if (!settings.besideControlPlane) requireTls(settings.controlPlaneUrl);
  const certificate = settings.tls && (await ServerCertificate.open(settings.tls, log));
  tuneHeap();
  // Run last to first.
  const cleanups: (() => unknown)[] = [];
  const stop = async () => {
    for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
  };
  try {
    const share = await loadSharing(settings.redisUrl);
    cleanups.push(await lockFolder(dataDir, log));
    const telemetry = new Telemetry(log);
    const server = new InboundServer(settings, telemetry, certificate);
    cleanups.push(() => server.close());
    const mcpUrl = await server.listen();

    const origins = originsOf(settings, mcpUrl);
    const link = await Link.open({ dataDir, token, origins, controlPlaneUrl: settings.controlPlaneUrl, log, signal });
    const origin = () => originOf(link);
    const spool = await Spool.open({
      dir: join(dataDir, 'spool'),
      limitBytes: limits.spoolBytes,
      origin,
      onProblem: (text) => log.warn(text),
    });
    cleanups.push(
      () => spool.close(),
      () => link.stop(),
    );
    await telemetry.start(gatewayService(link.identity));
    const gateway = new Gateway(settings, limits, link, spool, telemetry, share);
    const { upstreams, listeners, recorder, locks } = gateway;
    locks.start(log);
    cleanups.push(
      // The last spans leave beside the last events.
      () => Promise.all([gateway.observer.finished(), telemetry.stop()]),
      () => link.connection.stop(),
      () => locks.close(),
      () => gateway.subjects.save(),
      () => gateway.group.close(),
      () => recorder.close(),
      () => server.drain(LAST_ANSWERS_MS),
      () => upstreams.close(),
      () => gateway.canaries.close(),
      () => gateway.deliveries.close(),
    );

    await link.start({
      spool,
      prepare: (bundle) => gateway.prepare(bundle),
      onRevocations: () => gateway.review(),
      onGrantsEnded: () => upstreams.retireEndedCredentials(),
      sealingKey: gateway.sealingKey,
      locks,
      servers: () => upstreams.health(),
      sharing: () => gateway.group.status(),
      warnings: (now) => [...(certificate?.warnings(now) ?? []), ...upstreams.certificateWarnings(now)],
      halt: async () => {
        for (const part of [gateway.waiters, listeners, gateway.deliveries, gateway.canaries, upstreams])
          await part.close();
        await server.idle(DRAIN_MS);
        recorder.close();
      },
    });
    await gateway.group.start();
    if (!signal.aborted) await Promise.race([upstreams.settled(), once(signal, 'abort')]);
    signal.throwIfAborted();
    server.routes = gateway;
    cleanups.push(
      () => server.drain(settings.drainTimeoutMs ?? DRAIN_MS),
      () => listeners.close(),
      () => gateway.waiters.close(),
    );
    return { mcpUrl, stop: (delayMs = 0) => server.leave(delayMs).then(stop) };
  } catch (error) {
    await stop();
    throw error;
  }
}
