import { z } from 'zod';
import { DAY_MS, duration, type Risk, risks } from './values.ts';

const period = duration
  .refine((millis) => millis >= DAY_MS, 'Keep events for 1d or longer. Write months in days: "m" means minutes')
  .refine((millis) => millis <= 36_500 * DAY_MS, 'Use 36500d or less');

export const retention = z
  .strictObject({
    default: period.prefault('400d').describe('How long audit events are kept.'),
    byRisk: z.partialRecord(z.enum(risks), period).default({}).describe('Another period for the events of one risk.'),
  })
  .prefault({})
  .describe('How long the audit log keeps its events.');
type RetentionConfig = z.output<typeof retention>;

/** In milliseconds. Null stands for events that have no risk. */
export const keptFor = (config: RetentionConfig, risk: Risk | null): number =>
  (risk && config.byRisk[risk]) ?? config.default;

export const shortens = (before: RetentionConfig, after: RetentionConfig): boolean =>
  [null, ...risks].some((risk) => keptFor(after, risk) < keptFor(before, risk));
