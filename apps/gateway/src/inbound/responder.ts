import type { OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { Rope } from '../json/rope.ts';

/** A caller that reads this slowly loses notifications rather than growing the gateway's memory. */
const MAX_UNREAD_BYTES = 4 * 1024 * 1024;

const STREAM_HEADERS = {
  'content-type': 'text/event-stream',
  'cache-control': 'no-cache, no-transform',
  'x-accel-buffering': 'no',
};

/** One HTTP response. It is plain JSON unless something must be said before the end, and only then a stream. */
export class Responder {
  #streaming = false;
  #quiet = false;

  constructor(
    readonly response: ServerResponse,
    private readonly accept: string | undefined,
  ) {}

  get canStream(): boolean {
    return this.accept === undefined || /text\/(event-stream|\*)|\*\/\*/.test(this.accept);
  }

  get open(): boolean {
    return !this.response.writableEnded && !this.response.destroyed;
  }

  /** False if the message cannot reach the caller. */
  send(message: string): boolean {
    return this.#write(`event: message\ndata: ${message}\n\n`);
  }

  startStream(): void {
    this.#write(': open\n\n');
  }

  /** Called at intervals. A response that stayed quiet for a whole one gets a comment, which keeps proxies patient. */
  keepAlive(): void {
    if (this.#quiet) this.#write(': waiting\n\n');
    this.#quiet = true;
  }

  /** Ends with the answers: none, one, or those of a batch. A stream's status can no longer change. */
  finish(answers: Rope | Rope[] | undefined, status = 200, headers?: OutgoingHttpHeaders): void {
    if (!this.open) return;
    if (this.#streaming) {
      this.response.end(
        [answers ?? []]
          .flat()
          .map((answer) => `event: message\ndata: ${answer.toString()}\n\n`)
          .join(''),
      );
    } else if (!answers?.length) {
      this.response.writeHead(status === 200 ? 202 : status, { 'content-length': 0, ...headers }).end();
    } else {
      const body = answers instanceof Rope ? answers.toBuffer() : Buffer.from(`[${answers.join(',')}]`);
      this.response
        .writeHead(status, { 'content-type': 'application/json', 'content-length': body.length, ...headers })
        .end(body);
    }
  }

  #write(chunk: string): boolean {
    if (!this.open || !this.canStream || this.response.writableLength > MAX_UNREAD_BYTES) return false;
    if (!this.#streaming) this.response.writeHead(200, STREAM_HEADERS);
    this.#streaming = true;
    this.response.write(chunk);
    return true;
  }
}
