import type { Batch, Spool } from '@toolgate/audit-log';
import { type BatchResponse, batchResponse, FORMAT } from '@toolgate/contracts';
import { signedSeal } from '@toolgate/signing';
import type { Connection } from './connection.ts';
import { Trouble } from './trouble.ts';
import { pause, retryDelay } from './waiting.ts';

/** A batch costs far more than an event, so the larger the last one was, the longer events gather for the next. */
const gatherMs = (lastEvents: number): number => Math.min(Math.max(10 * lastEvents, 100), 500);
/** At a stop, shipping goes on while batches get through, up to the longer time. */
const [PATIENCE_MS, FAREWELL_MS] = [2_000, 15_000];

/** Sends the spool's events to the control plane, one sealed batch at a time. */
export class Shipper {
  readonly trouble: Trouble;
  private mayLackEvents = false;
  private lastEvents = 0;
  private readonly outOfTime = new AbortController();
  private patience: NodeJS.Timeout | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly spool: Spool,
  ) {
    this.trouble = new Trouble(connection.log, 'Shipping audit events');
    spool.onSynced = () => connection.changes.notify();
    connection.stopping.addEventListener('abort', () => {
      [this.patience] = [PATIENCE_MS, FAREWELL_MS].map((ms) => setTimeout(() => this.outOfTime.abort(), ms).unref());
    });
  }

  /** Ends after the link stops, once what is left has shipped or cannot. */
  async run(): Promise<void> {
    const { connection, spool } = this;
    for (let failures = 0; ;) {
      await connection.until(() => this.mayLackEvents || spool.shippable() !== 'nothing');
      if (connection.stopping.aborted) break;
      failures = (await this.ship()) ? 0 : failures + 1;
      if (failures > 0) await pause(retryDelay(failures - 1), connection.stopping);
      else await connection.until(() => spool.shippable() === 'segment', gatherMs(this.lastEvents));
    }
    await spool.sync();
    while (spool.shippable() !== 'nothing' && (await this.ship()));
  }

  /** Finds what a restored control plane lacks, without waiting for a new event to show it. */
  resendMissing(): void {
    this.mayLackEvents = true;
    this.connection.changes.notify();
  }

  private async ship(): Promise<boolean> {
    try {
      if (this.mayLackEvents) await this.spool.recheck((batch) => this.send(batch));
      this.mayLackEvents = false;
      await this.spool.ship((batch) => this.send(batch));
      this.patience?.refresh();
      this.trouble.clear();
      return true;
    } catch (error) {
      this.trouble.set(error);
      return false;
    }
  }

  private async send({ body, ...range }: Batch): Promise<BatchResponse> {
    const { tenantId, gatewayId, privateKey } = this.connection.enrollment;
    this.lastEvents = range.lastSeq - range.firstSeq + 1;
    const bearer = await signedSeal.sign({ format: FORMAT, tenantId, gatewayId, ...range }, privateKey);
    return this.connection.client.post('audit', { body, answer: batchResponse, bearer, signal: this.outOfTime.signal });
  }
}
