import type { EventOrigin } from '@toolgate/contracts';
import type { Link } from './sync/link.ts';

let latest = { second: NaN, text: '' };

/** Formatting a date is slow, so the part before the milliseconds is kept. */
function isoTime(now: number): string {
  const second = Math.floor(now / 1000);
  if (second !== latest.second) latest = { second, text: new Date(now).toISOString().slice(0, -4) };
  return `${latest.text}${String(Math.floor(now % 1000)).padStart(3, '0')}Z`;
}

/** Where and when an audit event happens. */
export const originOf = (link: Link, now = link.now()): EventOrigin => ({
  createdAt: isoTime(now),
  tenantId: link.identity.tenantId,
  gatewayId: link.identity.gatewayId,
});
