import { bundleWarnings, type Config, featuresOf, type GatewayWarning } from '@toolgate/contracts';
import type { Serials } from '../serials/serial.service.ts';
import type { EnrolledGateway } from './gateway.entity.ts';
import type { Gateway } from './gateway.types.ts';

const AHEAD =
  'It holds a newer bundle than this control plane has made, as after a restore from a backup. See "toolgate recovery show".';

/** A gateway that is cut off cannot say that its bundle is running out, but its last poll tells when it will. */
function warningsOf({ revokedAt, retiredAt, lastSeenAt, lastPoll }: EnrolledGateway): GatewayWarning[] {
  const { warnings = [], offlineFor } = lastPoll?.status ?? {};
  if (revokedAt || retiredAt) return [];
  if (!offlineFor || !lastSeenAt || warnings.some(({ code }) => code === 'bundle_expiring')) return warnings;
  return [...bundleWarnings(lastSeenAt.getTime() + offlineFor, offlineFor, Date.now()), ...warnings];
}

export function describeGateway(gateway: EnrolledGateway, serials: Serials, config: Config): Gateway {
  const { id, name, group, enrolledAt, revokedAt, lastSeenAt, silentSince, onlineUntil, lastPoll } = gateway;
  const { active, version, spool, servers = [], localLocks = [], bundleProblem = null } = lastPoll?.status ?? {};
  // The problem that a gateway has with an older bundle says nothing of the one that is on its way.
  const hasLatest = lastPoll?.bundleSerial === serials.bundle;
  return {
    id,
    name,
    group,
    enrolledAt,
    revokedAt,
    eventsClosedAt: gateway.eventsClosedAt,
    keyRotationAskedAt: gateway.keyRotationAskedAt,
    keyRotatedAt: gateway.keyRotatedAt,
    warnings: warningsOf(gateway),
    lastSeenAt,
    silentSince,
    online: !revokedAt && onlineUntil !== null && onlineUntil > new Date(),
    inSync: active?.serial === serials.bundle && lastPoll?.revocationSerial === serials.revocation,
    version,
    missingFeatures: lastPoll
      ? featuresOf(config, group).filter((each) => !lastPoll.status.features.includes(each))
      : [],
    sharing: lastPoll?.status.sharing,
    configVersion: active?.configVersion,
    bundleProblem: (active?.serial ?? 0) > serials.bundle ? AHEAD : hasLatest ? bundleProblem : null,
    spool,
    localLocks,
    origins: lastPoll?.origins ?? [],
    servers: servers.map((health) => ({ ...health, gatewayId: id, gateway: name })),
  };
}
