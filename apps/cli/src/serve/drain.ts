import { isLoopback } from '@toolgate/contracts';
import type { Logger } from 'pino';
import { stopped, wasInterrupted } from '../terminal/exit.ts';

const DRAIN_DELAY_MS = 5000;

export interface DrainOptions {
  host: string;
  drainDelay?: number;
}

/** Waits for the signal to stop. Gives how long to serve on, which only a load balancer has use for. */
export async function drainDelayAfter(
  signal: AbortSignal,
  { host, drainDelay }: DrainOptions,
  log: Logger,
): Promise<number> {
  await stopped(signal);
  const delayMs = wasInterrupted() ? 0 : (drainDelay ?? (isLoopback(host) ? 0 : DRAIN_DELAY_MS));
  if (delayMs > 0) log.info({ delayMs }, 'No longer ready; serving on while load balancers move away');
  return delayMs;
}
