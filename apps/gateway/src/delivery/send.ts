import type { DestinationConfig, Message, Outcome } from '@toolgate/contracts';
import { formats, type Network, outcomeOfError, wireOf } from '@toolgate/delivery';
import { request } from 'undici';
import type { DeliveryTerms } from '../operator/delivery-terms.ts';
import { dispatcherFor } from '../upstream/channel/http-client.ts';

const MAX_ANSWER_BYTES = 2 ** 20;
const ANSWER_MS = 10_000;
/** Those that a format reads. */
const READ_HEADERS = ['retry-after', 'set-cookie'];

const post: Network['post'] = async (url, { headers, body, signal }, tls) => {
  const options = { connect: tls, requestTls: tls, maxResponseSize: MAX_ANSWER_BYTES, headersTimeout: ANSWER_MS };
  const dispatcher = dispatcherFor(url, options);
  try {
    const answer = await request(url, { method: 'POST', headers, body, signal, dispatcher });
    const kept = READ_HEADERS.flatMap((name) => [answer.headers[name] ?? []].flat().map((value) => [name, value]));
    return new Response((await answer.body.text()) || null, { status: answer.statusCode, headers: kept });
  } finally {
    void dispatcher.destroy();
  }
};

/** The format alone decides what is asked, and reads the answer here. Nothing but its outcomes goes back. */
export async function send(
  messages: Message[],
  destination: DestinationConfig,
  terms: DeliveryTerms,
  signal: AbortSignal,
): Promise<Outcome[]> {
  const network: Network = { ...terms, post };
  try {
    // No config sends mail through a gateway.
    if (destination.type === 'mail') return [];
    return await formats[destination.type].send(messages, destination, wireOf(destination, network, signal));
  } catch (error) {
    const outcome = outcomeOfError(error);
    return messages.map(() => outcome);
  }
}
