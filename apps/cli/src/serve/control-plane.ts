import { resolve } from 'node:path';
import { type ControlPlane, makeOperatorKey, migrate, startControlPlane } from '@toolgate/control-plane';
import type { Logger } from 'pino';
import { makePrivateDir } from '../files.ts';
import { commandLine } from '../terminal/invocation.ts';
import { createServiceLog, type LogOptions } from '../terminal/log.ts';
import { printResult } from '../terminal/output.ts';
import { drainDelayAfter, type DrainOptions } from './drain.ts';
import { tlsFilesOf, type TlsOptions } from './tls.ts';

export interface ControlPlaneOptions extends LogOptions, DrainOptions, TlsOptions {
  dataDir: string;
  port: number;
  role?: 'api' | 'worker' | 'all';
  publicUrl?: string;
  databaseUrl?: string;
  allowPrivateHost?: string[];
  recheckInterval?: number;
  maxApiRequestBytes?: number;
  maxQueryDepth?: number;
  maxQueryCost?: number;
  maxPageSize?: number;
  maxServerTools?: number;
  maxRequestRate?: number;
  maxSignInAttempts?: number;
  trustProxy?: string[];
  newOperatorKey?: boolean;
  allowSignUp?: boolean;
  withholdOperatorKey?: boolean;
}

export async function openControlPlane(options: ControlPlaneOptions, log: Logger): Promise<ControlPlane> {
  const { host, port, publicUrl, databaseUrl = process.env.DATABASE_URL } = options;
  const dataDir = resolve(options.dataDir);
  await makePrivateDir(dataDir);
  const { REDIS_URL: redisUrl, SMTP_URL: smtpUrl, SMTP_FROM: smtpFrom } = process.env;
  return startControlPlane({
    dataDir,
    host,
    port,
    role: options.role,
    publicUrl,
    databaseUrl,
    redisUrl: redisUrl || undefined,
    smtpUrl,
    smtpFrom,
    allowPrivateHosts: options.allowPrivateHost,
    recheckMs: options.recheckInterval,
    withholdOperatorKey: options.withholdOperatorKey,
    limits: {
      requestBytes: options.maxApiRequestBytes,
      queryDepth: options.maxQueryDepth,
      queryCost: options.maxQueryCost,
      pageSize: options.maxPageSize,
      serverItems: options.maxServerTools,
      requestsPerSecond: options.maxRequestRate,
      signInAttempts: options.maxSignInAttempts,
    },
    tls: tlsFilesOf(options),
    trustedProxies: options.trustProxy,
    allowSignUp: options.allowSignUp,
    configReader: new URL('config-reader.js', import.meta.url),
    log,
  });
}

export async function runControlPlane(options: ControlPlaneOptions, signal: AbortSignal): Promise<void> {
  const log = createServiceLog('control-plane', options);
  signal.throwIfAborted();
  const plane = await openControlPlane(options, log);
  try {
    const { url } = plane;
    const operatorKey = plane.operatorKey ?? (options.newOperatorKey ? await plane.createOperatorKey() : undefined);
    const firstStep = [
      `Operator key, shown only now: ${operatorKey}`,
      `With it as TOOLGATE_KEY and TOOLGATE_URL=${options.publicUrl ?? url}, create a tenant:`,
      `  ${commandLine('tenants', 'create', 'SLUG', '--admin', 'EMAIL')}`,
    ];
    // Also after a signal, because this is the key's only showing.
    await printResult(options, { event: 'ready', url, operatorKey }, [
      `The ${options.role === 'worker' ? 'worker' : 'control plane'} is ready at ${url}`,
      ...(operatorKey ? firstStep : []),
    ]);
    await plane.stop(await drainDelayAfter(signal, options, log));
  } finally {
    await plane.stop();
  }
}

const storeOf = (options: ControlPlaneOptions) => ({
  dataDir: resolve(options.dataDir),
  databaseUrl: process.env.DATABASE_URL,
  log: createServiceLog('control-plane', options),
});

export async function printOperatorKey(options: ControlPlaneOptions & { replace?: boolean }): Promise<void> {
  const operatorKey = await makeOperatorKey(storeOf(options), options);
  await printResult(options, { operatorKey }, [`Operator key, shown only now: ${operatorKey}`]);
}

export async function runMigrations(options: ControlPlaneOptions): Promise<void> {
  const applied = await migrate(storeOf(options));
  await printResult(options, { applied }, [...applied.map((name) => `Ran ${name}`), 'The database is up to date.']);
}
