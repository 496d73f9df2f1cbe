import type { Outcome } from '@toolgate/contracts';
import { z } from 'zod';
import { inBatches } from '../batches.ts';
import { DELIVERED, type SettingsOf, type Wire } from '../format.ts';
import { endpointOf, isPassing, jsonOf, outcomeOf, strangeAnswer } from '../http.ts';

type Settings = SettingsOf<'elasticsearch' | 'opensearch'>;

const item = z.object({
  status: z.int().max(999),
  error: z.object({ type: z.string() }).optional(),
  failure_store: z.string().optional(),
});
const reply = z.object({ items: z.array(z.object({ create: item })) });
/** Keeps the answer small, and the documents out of it. */
const FILTER = '?filter_path=errors,items.*.status,items.*.error.type,items.*.failure_store';

const aboutDocument = [
  'mapper_parsing_exception',
  'document_parsing_exception',
  'illegal_argument_exception',
  'parse_exception',
];
const aboutIndex = [
  'cluster_block_exception',
  'index_closed_exception',
  'index_not_found_exception',
  'invalid_index_name_exception',
  'security_exception',
  'strict_dynamic_mapping_exception',
  'validation_exception',
];

function outcomeOfItem({ status, error, failure_store }: z.output<typeof item>): Outcome {
  // Its status is 201, but no search of the data stream finds it.
  if (failure_store === 'used')
    return { kind: 'reject', problem: "It put an event into the data stream's failure store." };
  // A conflict means that an earlier attempt stored it.
  if (status < 300 || status === 409) return DELIVERED;
  const type = [...aboutDocument, ...aboutIndex].find((known) => known === error?.type);
  const problem = `It refused an event with status ${status}${type ? ` (${type})` : ''}.`;
  if (isPassing(status)) return { kind: 'retry', problem };
  if (status === 400 && !aboutIndex.includes(type!)) return { kind: 'reject', problem };
  return { kind: 'pause', problem: `${problem} Check the index, and the privileges create_doc and auto_configure.` };
}

async function signIn({ apiKey, username, password }: Settings, wire: Wire): Promise<Record<string, string>> {
  if (apiKey) return { authorization: `ApiKey ${await wire.credential(apiKey)}` };
  if (!password) return {};
  return { authorization: `Basic ${Buffer.from(`${username}:${await wire.reveal(password)}`).toString('base64')}` };
}

/** The bulk API, which OpenSearch shares. `create` under a stable id makes a repeat harmless, and suits data streams. */
export const elasticsearch = inBatches<Settings>({
  maxBytes: 5_000_000,
  encode: ({ id, event }) =>
    [{ create: { _id: id } }, { '@timestamp': new Date(event.time), ...event }]
      .map((line) => `${JSON.stringify(line)}\n`)
      .join(''),

  async open(settings, wire) {
    const url = endpointOf(settings.url, `/${settings.index ?? 'toolgate'}/_bulk`, FILTER);
    const headers = { 'content-type': 'application/x-ndjson', ...(await signIn(settings, wire)) };
    return async (records) => {
      const response = await wire.post(url, records.join(''), headers);
      if (!response.ok) return response.status === 413 && records.length > 1 ? 'split' : outcomeOf(response);
      const { items } = reply.safeParse(await jsonOf(response)).data ?? {};
      if (items?.length !== records.length) return strangeAnswer('the bulk API');
      return items.map(({ create }) => outcomeOfItem(create));
    };
  },
});
