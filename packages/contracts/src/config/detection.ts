import { z } from 'zod';
import { DAY_MS, duration } from './values.ts';

/** Public API: add, never rename. */
export const detectorNames = [
  'frequency',
  'loop',
  'off_hours',
  'unusual_scope',
  'refusals',
  'probing',
  'volume',
  'tool_health',
  'approval_flood',
  'drift',
  'screening',
  'blocked_egress',
  'broken_chain',
  'gateway_silence',
] as const;
export type DetectorName = (typeof detectorNames)[number];

const sensitivities = ['low', 'normal', 'high'] as const;

const contain = z.strictObject({
  action: z
    .enum(['off', 'confirm', 'lock'])
    .default('off')
    .describe("`lock` stops the calls of the alert's agent and person; `confirm` has a person confirm each."),
  from: z.enum(['high', 'critical']).default('critical').describe('The least severity that sets it off.'),
  for: duration
    .refine((millis) => millis <= 365 * DAY_MS, 'Use 365d or less, or leave it out')
    .optional()
    .describe('By default until an analyst releases it.'),
});

export const detection = z
  .strictObject({
    sensitivity: z.enum(sensitivities).default('normal').describe('`high` raises more alerts, `low` fewer.'),
    detectors: z
      .partialRecord(z.enum(detectorNames), z.enum(['off', ...sensitivities]))
      .default({})
      .describe('Switches a detector off, or gives it its own sensitivity.'),
    holidays: z
      .array(z.iso.date('Write a day as year-month-day, such as 2027-12-24'))
      .max(1000)
      .default([])
      .describe('Days on which agents are expected to work as on their days of rest.'),
    personHours: z
      .boolean()
      .default(false)
      .describe("Also judges each person's working hours. That reveals when they work."),
    contain: contain.prefault({}).describe('What a severe alert does to its agent by itself.'),
  })
  .prefault({})
  .describe('How unusual behaviour is detected and contained.');
