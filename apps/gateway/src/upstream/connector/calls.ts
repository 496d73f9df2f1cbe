import { CALL_KEY, type CallTerms } from '@toolgate/connectors';
import { LRUCache } from 'lru-cache';
import { Json, type JsonObject } from '../../json/json.ts';
import type { Reply } from '../../mcp/message.ts';
import type { CredentialSource } from '../credentials/credential-source.ts';
import type { Acting, People } from '../credentials/people.ts';
import type { Exchange } from '../exchange.ts';
import { Failure, unavailable } from '../failure.ts';
import type { Session } from '../session/session.ts';
import { reportOf } from './report.ts';

type Caller = Acting & { callerId: string };

const MAX_PEOPLE = 10_000;

/** Sends each call to a connector with its caller's token, so that one process can serve everybody. */
export class ConnectorCalls {
  readonly #sources = new LRUCache<string, CredentialSource>({ max: MAX_PEOPLE });

  constructor(
    private readonly atSystem: { service?: CredentialSource; people?: People },
    private readonly cursorKeyOf: (callerId: string) => string,
  ) {}

  admit(acting: Acting): Failure | undefined {
    return this.atSystem.people?.admit(acting);
  }

  sessionFor(holder: Caller, session: Session): Session {
    return {
      era: session.era,
      facts: session.facts,
      connection: session.connection,
      request: (exchange) => this.#request(holder, session, exchange),
      subscribe: (uri, cancellation) => session.subscribe(uri, cancellation),
      unsubscribe: (uri) => session.unsubscribe(uri),
    };
  }

  #sourceOf({ userId }: Caller): CredentialSource | undefined {
    const { people, service } = this.atSystem;
    if (!people) return service;
    if (!this.#sources.has(userId!)) this.#sources.set(userId!, people.sourceOf(userId!));
    return this.#sources.get(userId!);
  }

  async #request(holder: Caller, session: Session, exchange: Exchange, repeated = false): Promise<Reply> {
    const source = this.#sourceOf(holder);
    const headers = source && (await exchange.cancellation.race(Promise.resolve(source.headers())));
    const { heldScopes: scopes, isExternal } = exchange;
    const terms: CallTerms = { headers, scopes, isExternal, cursorKey: this.cursorKeyOf(holder.callerId) };
    const sent = await session.request({ ...exchange, meta: { [CALL_KEY]: JSON.stringify(terms) } });
    const reply = source && sent.result ? { result: Json.parse<JsonObject>(source.mask.json(sent.result.text)) } : sent;
    const { trouble, ...touched } = reportOf(reply) ?? {};
    if (!trouble) return reply;
    const { kind, message, mayHaveRun, retryAfterMs } = trouble;
    if (kind === 'unauthorized' && source) {
      source.refuse(headers!);
      // With 401 the system says that it refused the request unread.
      if (!repeated && !mayHaveRun) return this.#request(holder, session, exchange, true);
      if (source.turnedDown && !mayHaveRun) throw source.turnedDown();
    }
    if (kind === 'denied') throw new Failure('POLICY_DENIED', message);
    if (kind === 'timeout') throw new Failure('TIMEOUT', message, { mayHaveRun, touched });
    if (kind === 'too_large') throw new Failure('TOO_LARGE', message, { mayHaveRun, touched });
    // One person's mailbox can be throttled while everyone else's is well.
    throw unavailable(message, { mayHaveRun, retryAfterMs, touched, credential: kind === 'throttled' });
  }
}
