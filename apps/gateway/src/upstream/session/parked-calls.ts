import { randomUUID } from 'node:crypto';
import { type Json, type JsonObject, objectText } from '../../json/json.ts';
import { Cancellation } from '../../mcp/cancellation.ts';
import { errorReply, type Reply, resultReply } from '../../mcp/message.ts';
import { errorCodes } from '../../mcp/protocol.ts';
import type { Exchange } from '../exchange.ts';
import { cancelled } from '../failure.ts';
import { inputRequired, MAX_INPUT_WAIT_MS } from './input.ts';

interface Question {
  request: string;
  answer(reply: Reply): void;
}

/** A legacy call that stays open while a modern caller goes away to answer the server's questions. */
class OpenCall {
  readonly cancellation = new Cancellation();
  readonly questions = new Map<string, Question>();
  /** The caller's present request, if it has one open. */
  round: { exchange: Exchange; interrupt(): void } | undefined;
  #asked = 0;

  readonly observer = {
    notify: (method: string, params: Json<JsonObject>) => this.round?.exchange.observer?.notify(method, params),
    ask: (method: string, params: Json<JsonObject>) =>
      new Promise<Reply>((answer) => {
        const request = objectText({
          method: JSON.stringify(method),
          params: params.with({ elicitationId: undefined }),
        });
        this.questions.set(`request_${++this.#asked}`, { request, answer });
        // A turn later, so that requests sent together are asked together.
        setImmediate(() => this.questions.size > 0 && this.round?.interrupt());
      }),
  };
}

/** Turns a legacy server's requests into `input_required` results, and the caller's retries into their answers. */
export class ParkedCalls {
  readonly #parked = new Map<string, { call: OpenCall; outcome: Promise<Reply>; expiry: NodeJS.Timeout }>();

  start(exchange: Exchange, send: (exchange: Exchange) => Promise<Reply>): Promise<Reply> {
    const call = new OpenCall();
    return this.#round(call, send({ ...exchange, observer: call.observer, cancellation: call.cancellation }), exchange);
  }

  async resume(state: string, exchange: Exchange): Promise<Reply> {
    const parked = this.#parked.get(state);
    if (!parked)
      return errorReply(errorCodes.invalidParams, 'This requestState has expired or was used. Start the call again.');
    this.#parked.delete(state);
    clearTimeout(parked.expiry);
    for (const [key, question] of parked.call.questions) {
      const result = exchange.input?.responses?.object(key);
      if (!result) continue;
      parked.call.questions.delete(key);
      question.answer({ result });
    }
    const round = this.#round(parked.call, parked.outcome, exchange);
    if (parked.call.questions.size > 0) parked.call.round?.interrupt();
    return round;
  }

  #round(call: OpenCall, outcome: Promise<Reply>, exchange: Exchange): Promise<Reply> {
    return new Promise<Reply>((resolve, reject) => {
      exchange.cancellation.onCancel((reason) => call.cancellation.cancel(reason));
      call.round = { exchange, interrupt: () => resolve(this.#park(call, outcome)) };
      outcome.then(resolve, reject);
    }).finally(() => (call.round = undefined));
  }

  #park(call: OpenCall, outcome: Promise<Reply>): Reply {
    call.round = undefined;
    const state = randomUUID();
    const expiry = setTimeout(() => {
      this.#parked.delete(state);
      call.cancellation.cancel(cancelled());
    }, MAX_INPUT_WAIT_MS).unref();
    this.#parked.set(state, { call, outcome, expiry });
    return resultReply(
      inputRequired(
        [...call.questions].map(([key, { request }]) => [key, request]),
        state,
      ),
    );
  }
}
