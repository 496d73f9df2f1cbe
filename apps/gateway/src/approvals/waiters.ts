import { type ApprovalState, MAX_WATCHED_APPROVALS } from '@toolgate/contracts';
import type { ResolvedCall } from '../pipeline/call.ts';
import type { Resolver } from '../registry/resolver.ts';
import type { ApprovalClient } from '../sync/approval-client.ts';
import { Watch } from './watch.ts';

const SWEEP_MS = 1000;
/** Past this much in arguments, a call is answered at once and not held. */
const MAX_HELD_BYTES = 64 * 1024 * 1024;

/** Undefined if the wait ended for any other reason. */
type Ending = ApprovalState | 'unreachable' | undefined;

export interface Waiter {
  readonly ended: Promise<Ending>;
  end(ending?: Ending): void;
  /** Starts its time anew. */
  prolong(): void;
}

/** The calls that wait for a decision. Each costs a timer, and nothing on the path of other calls. */
export class Waiters {
  readonly #calls = new Map<Waiter, ResolvedCall>();
  readonly #byApproval = new Map<string, Set<Waiter>>();
  readonly #watch: Watch;
  // A legacy caller's hanging up cancels nothing by itself.
  readonly #sweep = setInterval(() => this.#endIf(({ operation }) => !operation.peer.connected), SWEEP_MS).unref();
  #heldBytes = 0;
  #closed = false;

  constructor(
    client: ApprovalClient,
    private readonly resolver: Pick<Resolver, 'resolve'>,
  ) {
    this.#watch = new Watch(client, {
      ids: () => [...this.#byApproval.keys()],
      decided: (state) => this.#byApproval.get(state.id)?.forEach((waiter) => waiter.end(state)),
      unreachable: () => this.#calls.forEach((_, waiter) => waiter.end('unreachable')),
    });
  }

  add(call: ResolvedCall, id: string, millis: number): Waiter {
    const { cancellation } = call.operation.peer;
    const bytes = call.args.text.length;
    const full = this.#calls.size >= MAX_WATCHED_APPROVALS || this.#heldBytes + bytes > MAX_HELD_BYTES;
    if (this.#closed || full || cancellation.reason || this.#isShutOut(call))
      return { ended: Promise.resolve(undefined), end() {}, prolong() {} };

    let resolve: (ending: Ending) => void;
    const peers = this.#byApproval.get(id) ?? new Set();
    const timer = setTimeout(() => waiter.end(), millis);
    const waiter: Waiter = {
      ended: new Promise((settle) => (resolve = settle)),
      prolong: () => {
        if (this.#calls.has(waiter)) timer.refresh();
      },
      end: (ending) => {
        if (!this.#calls.delete(waiter)) return;
        clearTimeout(timer);
        this.#heldBytes -= bytes;
        peers.delete(waiter);
        if (peers.size === 0) this.#byApproval.delete(id);
        resolve(ending);
      },
    };
    cancellation.onCancel(() => waiter.end());
    this.#heldBytes += bytes;
    this.#calls.set(waiter, call);
    this.#byApproval.set(id, peers.add(waiter));
    this.#watch.include(id);
    return waiter;
  }

  /** The config, a key or a lock has changed. */
  review(): void {
    this.#endIf((call) => this.#isShutOut(call));
  }

  /** Their requests stay open, so the callers can come back after a restart. */
  close(): void {
    this.#closed = true;
    clearInterval(this.#sweep);
    this.#endIf(() => true);
  }

  #isShutOut({ operation, kind, name }: ResolvedCall): boolean {
    const viewer = operation.peer.refresh();
    return !viewer || this.resolver.resolve(viewer, kind, name).refusal !== undefined;
  }

  #endIf(condition: (call: ResolvedCall) => boolean): void {
    for (const [waiter, call] of this.#calls) if (condition(call)) waiter.end();
  }
}
