import { randomUUID } from 'node:crypto';
import { mkdir } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { ToolgateError } from '@toolgate/contracts';
import { proxyTrustOf, ServerCertificate, type TlsFiles } from '@toolgate/serving';
import { Telemetry } from '@toolgate/telemetry';
import type { Logger } from 'pino';
import { z } from 'zod';
import { Container } from './container.ts';
import { Notifications } from './database/notifications.ts';
import { createServer, listen } from './http/server.ts';
import { parseInput } from './input.ts';
import { observeJobs } from './jobs/observe-jobs.ts';
import { startJobs } from './jobs/start-jobs.ts';
import { MailSettings } from './mail-settings.ts';
import { partsOf } from './modules/index.ts';
import { OperatorService } from './modules/operators/operator.service.ts';
import { RecoveryService } from './modules/recovery/recovery.service.ts';
import { Limits } from './limits.ts';
import { SampleHistoryService } from './modules/sample-history/sample-history.service.ts';
import type { SampleCall } from './modules/sample-history/sample-history.types.ts';
import { Runtime } from './runtime.ts';
import { Settings } from './settings.ts';
import { openStore } from './store.ts';
import { Vault } from './vault.ts';

export interface ControlPlaneOptions {
  dataDir: string;
  host: string;
  port: number;
  tls?: TlsFiles;
  withholdOperatorKey?: boolean;
  /** `api` runs no jobs, and `worker` answers only probes and scrapes. By default it is both. */
  role?: 'api' | 'worker' | 'all';
  /** Where people and gateways reach it. By default, the address at which the admin who enrols one reached it. */
  publicUrl?: string;
  /** Without it, a private PostgreSQL runs in the data folder. */
  databaseUrl?: string;
  /** Without it, jobs are queued in PostgreSQL. */
  redisUrl?: string;
  /** Without it, no mail is sent. */
  smtpUrl?: string;
  smtpFrom?: string;
  /** By default TOOLGATE_ENCRYPTION_KEY, or else a key kept in the data folder. */
  encryptionKey?: string;
  /** The one to rotate to. By default TOOLGATE_NEXT_ENCRYPTION_KEY. */
  nextEncryptionKey?: string;
  /** See `Settings` for these. */
  allowPrivateHosts?: string[];
  recheckMs?: number;
  trustedProxies?: string[];
  allowSignUp?: boolean;
  configReader?: URL;
  limits?: Partial<Limits>;
  log: Logger;
}

export interface ControlPlane {
  url: string;
  /** Only from the start that made it. */
  operatorKey?: string;
  /** Makes one more operator key. */
  createOperatorKey(): Promise<string>;
  /** For `delayMs` it is no longer ready, but still serves. */
  stop(delayMs?: number): Promise<void>;
  /** For the demo. Does nothing to a tenant that has logged a call, has a destination or contains agents by itself. */
  addSampleHistory(tenantId: string, makeCalls: () => SampleCall[]): Promise<void>;
}

const webAddress = z.url({ protocol: /^https?$/, error: 'Write it in full, such as https://toolgate.example.com' });

function requireSettingsOfRole({ role = 'all', databaseUrl, publicUrl }: ControlPlaneOptions): void {
  if (role !== 'all' && !databaseUrl) {
    throw new ToolgateError(
      'MISSING_SETTING',
      `With --role ${role}, the other half of the control plane must reach the same database.`,
      'Set DATABASE_URL for both, or leave out --role.',
    );
  }
  if (role === 'worker' && !publicUrl) {
    throw new ToolgateError(
      'MISSING_SETTING',
      'A worker puts links to the console into notifications, and does not know its address.',
      'Give the address of the API with --public-url.',
    );
  }
}

export async function startControlPlane(options: ControlPlaneOptions): Promise<ControlPlane> {
  requireSettingsOfRole(options);
  const { dataDir, log, role = 'all', encryptionKey = process.env.TOOLGATE_ENCRYPTION_KEY } = options;
  const { nextEncryptionKey = process.env.TOOLGATE_NEXT_ENCRYPTION_KEY } = options;
  const publicUrl = options.publicUrl && parseInput(webAddress, options.publicUrl, 'public URL');
  const proxies = proxyTrustOf(options.trustedProxies);
  const certificate = options.tls && (await ServerCertificate.open(options.tls, log));
  const mail = new MailSettings(options.smtpUrl, options.smtpFrom);
  if (options.allowSignUp) mail.requireFor('--allow-sign-up');
  const shutdown = new AbortController();
  const started: { stop(): Promise<unknown> }[] = [];
  const keep = <Part extends (typeof started)[number]>(part: Part): Part => {
    started.push(part);
    return part;
  };
  const runtime = new Runtime(log, shutdown.signal);
  const stopInReverse = async (delayMs = 0) => {
    runtime.leaving = true;
    if (delayMs > 0) await sleep(delayMs);
    shutdown.abort();
    for (const part of started.toReversed()) {
      await part.stop().catch((err: unknown) => log.error({ err }, 'A part of the control plane did not stop cleanly'));
    }
  };

  try {
    await mkdir(dataDir, { recursive: true, mode: 0o700 });
    const { database, url: databaseUrl } = keep(await openStore(options));

    const telemetry = keep(new Telemetry(log));
    await telemetry.start({ name: 'toolgate-control-plane', attributes: { 'service.instance.id': randomUUID() } });

    const container = new Container();
    container.provide(
      runtime,
      new Settings({ ...options, publicUrl, proxies, certificate }),
      new Limits(options.limits),
      mail,
      telemetry,
      database,
      keep(await Notifications.listen(databaseUrl, log)),
      await Vault.open(database, dataDir, encryptionKey, nextEncryptionKey),
    );
    keep(await container.get(Vault).keyring.follow(container.get(Notifications), log));

    // Made now and not on first use, because services subscribe to one another in their constructors.
    for (const part of [...partsOf('resolvers'), ...partsOf('gauges')]) container.get(part);

    await container.get(RecoveryService).beginIfRestored();

    const server = await createServer(container, { api: role !== 'worker' });
    keep({ stop: () => server.close() });
    const url = await listen(server, options);
    container.get(Settings).noteListening(url);

    if (role !== 'api') {
      const jobs = partsOf('jobs').map((job) => container.get(job));
      const backlogs = partsOf('backlogs').map((backlog) => container.get(backlog));
      keep(
        startJobs(
          { jobs, backlogs },
          { databaseUrl, redisUrl: options.redisUrl, log, observe: observeJobs(telemetry) },
        ),
      );
    }

    // Made last, so that a start that fails cannot use up the one chance to show it.
    const operators = container.get(OperatorService);
    const operatorKey = role === 'worker' || options.withholdOperatorKey ? undefined : await operators.createFirstKey();

    let stopped: Promise<void> | undefined;
    return {
      url,
      operatorKey,
      createOperatorKey: () => operators.createKey(),
      stop: (delayMs) => (stopped ??= stopInReverse(delayMs)),
      addSampleHistory: (tenantId, makeCalls) =>
        container.get(SampleHistoryService).add(database.tenant(tenantId, 'system'), makeCalls),
    };
  } catch (error) {
    await stopInReverse();
    throw error;
  }
}
