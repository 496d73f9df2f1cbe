import type { Outcome } from '@toolgate/contracts';
import { z } from 'zod';
import { inBatches } from '../batches.ts';
import { DELIVERED, type SettingsOf } from '../format.ts';
import { endpointOf, jsonOf, outcomeOf, strangeAnswer } from '../http.ts';
import { Channel } from './splunk-channel.ts';

const reply = z.object({ code: z.int(), 'invalid-event-number': z.int().optional(), ackId: z.int().optional() });

/** The last two mean accepted, though near capacity. */
const accepted = [0, 24, 25];
const aboutOneEvent = [5, 6, 12, 13, 15];
const meanings: Record<number, string> = { 1: 'disabled token', 4: 'wrong token', 7: 'wrong index', 9: 'busy' };

/** The HTTP Event Collector. */
export const splunk = inBatches<SettingsOf<'splunk'>>({
  maxBytes: 800_000,
  encode: ({ event }, { index }) =>
    JSON.stringify({ time: event.time / 1000, source: 'toolgate', sourcetype: 'toolgate:ocsf', index, event }),

  async open({ url, token }, wire) {
    const channel = new Channel(endpointOf(url, '/services/collector/event'), await wire.credential(token), wire);

    return async (records) => {
      const resumed = channel.resume(records);
      if (resumed) return resumed;
      const response = await channel.send(records);
      const { code = -1, ackId, 'invalid-event-number': bad } = reply.safeParse(await jsonOf(response)).data ?? {};
      if (response.ok && !accepted.includes(code)) return strangeAnswer('the HTTP Event Collector');
      if (response.ok) return ackId === undefined ? DELIVERED : channel.confirm(records, ackId, response);

      const isBadEvent = response.status === 400 && aboutOneEvent.includes(code);
      const outcome = outcomeOf(response, isBadEvent && 'reject', meanings[code] ?? (code > 0 ? `code ${code}` : ''));
      if (outcome.kind !== 'reject' || records.length === 1) return outcome;
      // The events before a bad one are in. Beside other codes the number can be one too high, and would lose an event.
      if (isBadEvent && bad !== undefined && bad >= 0 && bad < records.length)
        return [...Array<Outcome>(bad).fill(DELIVERED), outcome];
      return 'split';
    };
  },
});
