import { randomUUID } from 'node:crypto';
import type { Json, JsonObject } from '../json/json.ts';
import { errorReply, type Message, type Reply, replyOf, requestText } from '../mcp/message.ts';
import { errorCodes } from '../mcp/protocol.ts';
import type { Responder } from './responder.ts';

const MAX_OPEN_PER_STREAM = 64;

const unanswered = errorReply(errorCodes.internal, 'The client did not answer.');

/** Servers' requests that have been put to legacy callers, who answer each with a POST of its own. */
export class Questions {
  readonly #open = new Map<string, { sessionId: string; answer(reply: Reply): void }>();
  readonly #byStream = new WeakMap<Responder, Set<string>>();

  ask(sessionId: string, responder: Responder, method: string, params: Json<JsonObject>): Promise<Reply> {
    const id = randomUUID();
    const ids = this.#idsOf(responder);
    if (ids.size >= MAX_OPEN_PER_STREAM || !responder.send(requestText(`"${id}"`, method, params.text).toString()))
      return Promise.resolve(unanswered);
    ids.add(id);
    return new Promise<Reply>((answer) => this.#open.set(id, { sessionId, answer })).finally(() => {
      this.#open.delete(id);
      ids.delete(id);
    });
  }

  answer(sessionId: string, message: Message): void {
    const question = this.#open.get(message.value.id as string);
    if (question && question.sessionId === sessionId) question.answer(replyOf(message) ?? unanswered);
  }

  #idsOf(responder: Responder): Set<string> {
    const known = this.#byStream.get(responder);
    if (known) return known;
    const ids = new Set<string>();
    this.#byStream.set(responder, ids);
    responder.response.once('close', () => ids.forEach((id) => this.#open.get(id)?.answer(unanswered)));
    return ids;
  }
}
