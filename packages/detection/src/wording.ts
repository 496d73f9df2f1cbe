import { counted } from '@toolgate/contracts/wording';
import { HOUR, MINUTE } from './time.ts';

export * from '@toolgate/contracts/wording';

export const span = (millis: number): string =>
  millis < HOUR ? counted(Math.max(1, Math.round(millis / MINUTE)), 'minute') : counted(millis / HOUR, 'hour');
