import { messageOf } from '@toolgate/contracts';
import { errorCodes, errorReply, Json, replyText, responseText } from '@toolgate/gateway/wire';
import { note } from '../terminal/output.ts';
import { type Answer, type GatewayClient, lastOf } from './gateway-client.ts';
import { LegacySession } from './legacy-session.ts';
import { ModernRequests, modernVersionOf } from './modern-requests.ts';

interface Exchange {
  method: unknown;
  isModern: boolean;
  /** The ids, as JSON text, that still await a response. */
  unanswered: Set<string>;
  abort: AbortController;
}

const partsOf = (message: Json) => (Array.isArray(message.value) ? message.items() : [message]);

/** An id as the gateway would repeat it, however the client spelt it. */
const spell = (id?: Json) => (typeof id?.value === 'string' ? JSON.stringify(id.value) : id?.text);

const idsOf = (message: Json, kind: 'request' | 'response') =>
  partsOf(message).flatMap((part) =>
    Boolean(part.get('method')) === (kind === 'request') ? (spell(part.get('id')) ?? []) : [],
  );

const explanations: Record<number, string> = {
  404: 'The Toolgate gateway has no MCP endpoint at this address. It should end in /mcp.',
};

/** The gateway's own error where it gave one, also if it could not tell which request it answers. */
async function errorOf(answer: Answer, { credential }: GatewayClient): Promise<string> {
  const error = (await lastOf(answer))?.object('error');
  if (answer.status === 401) throw new Error(credential.refusal);
  if (typeof error?.value.code === 'number') return error.text;
  throw new Error(explanations[answer.status] ?? `The Toolgate gateway answered with HTTP ${answer.status}.`);
}

/** Relays messages as the text that they came as. Every request gets a response, unless the client cancels it. */
export class Bridge {
  readonly #legacy: LegacySession;
  readonly #modern: ModernRequests;
  readonly #open = new Map<Exchange, Promise<void>>();

  constructor(
    private readonly gateway: GatewayClient,
    private readonly emit: (text: string) => void,
  ) {
    this.#legacy = new LegacySession(gateway, emit);
    this.#modern = new ModernRequests(gateway);
  }

  receive(line: string): void {
    let message: Json;
    try {
      message = Json.parse(line);
    } catch {
      return this.emit(replyText('null', errorReply(errorCodes.parse, 'The line is not JSON.')).toString());
    }
    const method = message.get('method')?.value;
    if (method === 'notifications/cancelled') {
      const id = spell(message.get('params')?.get('requestId')) ?? '';
      const cancelled = [...this.#open.keys()].find(({ unanswered }) => unanswered.delete(id));
      // A modern request is cancelled by closing it; a legacy one only by this notification.
      if (!cancelled || cancelled.isModern) return cancelled?.abort.abort();
    }
    const isModern = modernVersionOf(message) !== undefined;
    const exchange = { method, isModern, unanswered: new Set(idsOf(message, 'request')), abort: new AbortController() };
    this.#open.set(
      exchange,
      this.#relay(message, exchange).finally(() => this.#open.delete(exchange)),
    );
  }

  /** Lets the calls in flight finish first. */
  async drain(): Promise<void> {
    const isWorthWaiting = ({ method }: Exchange) => method !== 'subscriptions/listen';
    await Promise.all([...this.#open].flatMap(([exchange, done]) => (isWorthWaiting(exchange) ? done : [])));
  }

  close(): Promise<void> {
    return this.#legacy.close();
  }

  async #relay(message: Json, { method, isModern, unanswered, abort }: Exchange): Promise<void> {
    let error = errorReply(errorCodes.internal, 'The gateway ended its answer early. The call may have run.').error
      .text;
    let hasBegun = false;
    try {
      const answer = await (isModern ? this.#modern : this.#legacy).post(message, abort.signal);
      if (answer.status >= 300) error = await errorOf(answer, this.gateway);
      else {
        hasBegun = true;
        for await (const reply of answer.messages) {
          if (isModern && method === 'tools/list') this.#modern.learn(reply);
          const answered = idsOf(reply, 'response');
          if (answered.length === 0 || answered.filter((id) => unanswered.delete(id)).length > 0) this.emit(reply.text);
        }
      }
    } catch (cause) {
      if (abort.signal.aborted) return;
      if (!hasBegun) error = errorReply(errorCodes.internal, messageOf(cause)).error.text;
      note(`toolgate: ${messageOf(cause)}`);
    }
    for (const id of unanswered) this.emit(responseText(id, 'error', error).toString());
  }
}
