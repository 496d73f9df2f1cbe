export { size } from '@toolgate/contracts/wording';

export const amount = (value: number): string => value.toLocaleString('en', { maximumFractionDigits: 1 });

export const duration = (ms: number): string => (ms < 1000 ? `${amount(ms)} ms` : `${amount(ms / 1000)} s`);

/** To the second, by the reader's clock. */
export const instant = (time: string): string =>
  new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'medium' }).replace(/\s/g, '\u00a0');

/** Days are those of `timeZone`. Shorter periods are named by the reader's clock, as events are. */
export const periodName = (start: string, interval: string, timeZone?: string): string =>
  new Date(start).toLocaleString(undefined, {
    month: 'short',
    day: 'numeric',
    ...(interval === 'day' ? { timeZone } : { hour: 'numeric', minute: '2-digit' }),
  });
