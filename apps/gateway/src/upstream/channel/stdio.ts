import { spawn } from 'node:child_process';
import { messageOf } from '@toolgate/contracts';
import { Rope } from '../../json/rope.ts';
import { idAtEnds } from '../../mcp/message.ts';
import { type Share, Valve } from '../../memory/valve.ts';
import type { CommandDestination } from '../../operator/destination.ts';
import { Sandbox } from '../../sandbox/sandbox.ts';
import type { RefusedConnection } from '../../sandbox/terms.ts';
import { tooLarge, unavailable } from '../failure.ts';
import type { Channel, ChannelEvents, Delivery } from './channel.ts';
import { Lines } from './lines.ts';
import type { Pace } from './pace.ts';
import { ProcessTree } from './process-tree.ts';

const MAX_UNREAD_BYTES = 128 * 1024 * 1024;
/** So many characters are worth a write of their own, on which the server can start while more are prepared. */
const FULL_WRITE = 16 * 1024;
const MAX_LOG_LINE_BYTES = 16 * 1024;
/** After an exit, what the process wrote last may still be in the pipe, which a grandchild can hold open. */
const LAST_OUTPUT_MS = 100;
/** Output usually ends just before an exit, which says more. */
const EXIT_AFTER_OUTPUT_MS = 1000;

export interface StdioOptions {
  results: Share;
  pace: Pace;
  /** Gets every line that is not JSON-RPC. */
  log(stream: 'stdout' | 'stderr', line: string): void;
  refused(connection: RefusedConnection): void;
}

function sandboxFor(destination: CommandDestination, options: StdioOptions): Sandbox | undefined {
  try {
    return destination.sandbox && new Sandbox(destination, destination.sandbox, (each) => options.refused(each));
  } catch (error) {
    throw unavailable('could not be started', {
      mayHaveRun: false,
      advice: `Its sandbox failed: ${messageOf(error)}.`,
    });
  }
}

export class StdioChannel implements Channel {
  readonly kind = 'stdio';
  readonly #tree: ProcessTree;
  #queued = new Rope();

  constructor(
    destination: CommandDestination,
    options: StdioOptions,
    private readonly events: ChannelEvents,
  ) {
    const { command, env, cwd } = destination;
    const sandbox = sandboxFor(destination, options);
    this.#tree = new ProcessTree(sandbox?.child ?? spawn(command[0]!, command.slice(1), { env, cwd, detached: true }));
    const { child } = this.#tree;
    child.on('error', ({ code }: NodeJS.ErrnoException) => {
      const cause = code === 'ENOENT' ? 'its program or working folder was not found' : code;
      events.closed(unavailable(`could not be started: ${cause}`, { mayHaveRun: false }));
    });
    if (child.pid === undefined) return;

    const { pace } = options;
    const resultBytes = options.results.limit;
    const valve = new Valve(options.results, child.stdout);
    const output = new Lines(resultBytes, {
      line: (text) => events.message(text) || options.log('stdout', text),
      dropped: (head, tail) => events.lost(idAtEnds(head, tail), tooLarge(resultBytes)),
    });
    child.stdout.on('data', (chunk: Buffer) => {
      pace.begin();
      output.push(chunk);
      valve.holding(output.bytes);
      pace.end(chunk.length, child.stdout, valve);
      if (output.bytes > 4 * resultBytes + MAX_UNREAD_BYTES) events.closed(tooLarge(resultBytes));
    });
    child.stdout.on('close', () => valve.release());
    child.stdout.on('end', () => {
      setTimeout(() => events.closed(unavailable('closed its output')), EXIT_AFTER_OUTPUT_MS).unref();
    });
    const errors = new Lines(MAX_LOG_LINE_BYTES, { line: (text) => options.log('stderr', text) });
    child.stderr.on('data', (chunk: Buffer) => {
      pace.begin();
      errors.push(chunk);
      pace.end(chunk.length, child.stderr);
    });
    // A broken pipe means that the process is exiting, and the exit says more.
    child.stdin.on('error', () => undefined);
    if (destination.greeting) child.stdin.write(`${destination.greeting}\n`);
    child.on('exit', (status, signal) => {
      const how = signal ? `was ended by ${signal}` : `exited with status ${status}`;
      const report = () => events.closed(unavailable(how, { advice: sandbox?.advice(status) }));
      child.on('close', report);
      setTimeout(report, LAST_OUTPUT_MS).unref();
    });
  }

  send(text: Rope, delivery: Delivery): void {
    // One write for the calls that were recorded together: each write wakes the other process.
    if (this.#queued.length === 0) process.nextTick(this.#flush);
    this.#queued.add(text).add('\n');
    // Before the write, which can close the channel and so tell the caller whether the call may have run.
    delivery.sent = true;
    if (this.#queued.length > FULL_WRITE) this.#flush();
    if (delivery.id === undefined) delivery.settle(undefined);
  }

  close(): Promise<void> {
    this.#flush();
    return this.#tree.stop();
  }

  readonly #flush = (): void => {
    const { stdin } = this.#tree.child;
    if (this.#queued.length > 0 && stdin?.writable) stdin.write(this.#queued.toBuffer());
    this.#queued = new Rope();
    if (stdin?.writableLength > MAX_UNREAD_BYTES) this.events.closed(unavailable('has stopped reading its input'));
  };
}
