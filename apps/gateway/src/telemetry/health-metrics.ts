import { warningCodes } from '@toolgate/contracts';
import type { Metrics, Reading } from '@toolgate/telemetry';
import type { Link } from '../sync/link.ts';

type Health = ReturnType<Link['health']>;

/** What the gateway reports of itself, as gauges. */
export function observeHealth(metrics: Metrics, link: Link, offlineFor: () => number): void {
  const gauge = (name: string, help: string, read: (health: Health) => number | null | undefined, unit?: 's' | 'By') =>
    metrics.observed('gauge', { name: `toolgate.${name}`, help, unit }, () => {
      const value = read(link.health());
      return typeof value === 'number' ? [[value]] : [];
    });

  gauge('spool.backlog.events', 'Audit events not yet shipped.', ({ spool }) => spool.backlogEvents);
  gauge('spool.used', 'Disk space that the spool uses.', ({ spool }) => spool.usedBytes, 'By');
  gauge('spool.limit', 'Disk space that the spool may use.', ({ spool }) => spool.limitBytes, 'By');
  gauge('config.version', 'The version of the config in force.', ({ active }) => active?.configVersion);
  gauge(
    'bundle.age',
    'Time since the bundle in force was issued or renewed.',
    ({ expiresAt }) => expiresAt && (link.now() - (expiresAt - offlineFor())) / 1000,
    's',
  );
  gauge(
    'bundle.remaining',
    'Time until the bundle in force expires.',
    ({ expiresAt }) => expiresAt && (expiresAt - link.now()) / 1000,
    's',
  );
  gauge('bundle.refused', '1 while the latest bundle is not in force.', (health) => Number(!!health.bundleProblem));
  gauge('control_plane.connected', '1 while the control plane answers.', ({ connected }) => Number(connected));
  gauge(
    'clock.skew',
    "The machine's clock less the control plane's.",
    () => (Date.now() - link.connection.clock.controlPlaneTime()) / 1000,
    's',
  );
  gauge('revoked', '1 once an admin has revoked the gateway.', () => Number(link.revoked));
  metrics.observed(
    'gauge',
    { name: 'toolgate.warning', help: 'How many warnings of each code hold.', labels: ['code'] },
    () => {
      const { warnings = [] } = link.health();
      return warningCodes.map((code): Reading => [warnings.filter((each) => each.code === code).length, code]);
    },
  );
  metrics.observed(
    'gauge',
    { name: 'toolgate.server.state', help: 'Always 1: each server with its state.', labels: ['server', 'state'] },
    () => link.health().servers.map(({ server, state }): Reading => [1, server, state]),
  );
}
