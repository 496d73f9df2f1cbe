export { readCarried, writeCarried } from './air-gap/carried-file.ts';
export { exportToFile, importFromFile } from './air-gap/commands.ts';
export { lockLocally, unlockLocally, type Uptake } from './locks/local-locks.ts';
export { type GatewaySettings } from './settings.ts';
export { startGateway } from './start.ts';
export { readGatewayStatus } from './sync/status-file.ts';
export { readFingerprints } from './sync/enrollment.ts';
