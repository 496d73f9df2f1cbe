import type { Batch, Spool } from '@toolgate/audit-log';
import {
  type BatchReceipt,
  carriedAnswer,
  type CarriedMessage,
  type dispatch,
  FORMAT,
  type PollResponse,
  ToolgateError,
} from '@toolgate/contracts';
import { signedBatchReceipt, signedDispatch, signedSeal } from '@toolgate/signing';
import type { z } from 'zod';
import type { BundleKeeper } from '../sync/bundle-keeper.ts';
import type { CatalogReporter } from '../sync/catalog-reporter.ts';
import type { Connection } from '../sync/connection.ts';
import type { Poller } from '../sync/poller.ts';
import type { LeaseKeeper } from '../sync/lease-keeper.ts';
import { successionsIn } from '../sync/testimony.ts';
import { explain } from '../sync/trouble.ts';
import { pause } from '../sync/waiting.ts';
import { readCarried, writeCarried } from './carried-file.ts';
import { Errand, type Outcome } from './errands.ts';

const LOOK_MS = 200;
/** A larger bundle would not fit in a request to the API, and is only for a recovery's review. */
const MAX_SHOWN_BUNDLE = 5 * 1024 * 1024;

export interface FileSyncParts {
  dataDir: string;
  connection: Connection;
  leases: LeaseKeeper;
  bundles: BundleKeeper;
  poller: Poller;
  reporter: CatalogReporter;
  spool: Spool;
}

class NoReceipt extends Error {}

const refused = (message: string, remedy: string) => new ToolgateError('ANSWER_REFUSED', message, remedy);

/** Does by files what the poller, the reporter and the shipper do over the network. */
export class FileSync {
  constructor(private readonly parts: FileSyncParts) {}

  async run(): Promise<void> {
    const { dataDir, connection } = this.parts;
    while (!connection.stopping.aborted) {
      for (const errand of await Errand.waiting(dataDir)) {
        await this.finish(errand).catch((error: unknown) => connection.log.warn(explain(error)));
        connection.changes.notify();
      }
      await pause(LOOK_MS, connection.stopping);
    }
  }

  private async finish(errand: Errand): Promise<void> {
    const { connection, bundles } = this.parts;
    const outcome: Outcome = {};
    try {
      await (errand.kind === 'import'
        ? this.take(errand.path())
        : writeCarried(errand.path('out'), 'export', this.messages()));
    } catch (error) {
      connection.log.warn(`An ${errand.kind} failed. ${explain(error)}`);
      const { code = 'INTERNAL', message, remedy = "See the gateway's log." } = error as Error & Partial<ToolgateError>;
      outcome.failure = { code, message, remedy };
    }
    await errand.remove(errand.kind);
    await errand.outcome.write({ ...outcome, configVersion: bundles.active?.configVersion });
  }

  private async *messages(): AsyncIterable<CarriedMessage> {
    const { connection, leases, bundles, poller, reporter, spool } = this.parts;
    const { tenantId, gatewayId, privateKey } = connection.enrollment;
    const [whose, issuedAt] = [{ format: FORMAT, tenantId, gatewayId } as const, connection.clock.now()];
    const say = async (content: z.input<typeof dispatch>['content']) =>
      ({ kind: 'dispatch', dispatch: await signedDispatch.sign({ ...whose, issuedAt, content }, privateKey) }) as const;

    if (leases.latest) yield { kind: 'lease', lease: leases.latest.jws };
    const bundle = await bundles.signed();
    const heldBundle = bundle && bundle.length <= MAX_SHOWN_BUNDLE ? bundle : null;
    yield say({ heldBundle, successions: successionsIn(leases.latest?.jws) });
    const poll = { ...poller.request(false), revocationSerial: leases.locks.serial };
    for (const { server } of poll.status.servers) {
      const report = reporter.latest.get(server);
      if (report) yield say({ catalog: { format: FORMAT, server, ...report } });
    }
    for await (const { body, ...range } of spool.unshipped()) {
      const seal = await signedSeal.sign({ ...whose, ...range }, privateKey);
      yield { kind: 'batch', seal, body: body.toString('base64') };
    }
    yield say({ poll });
  }

  private async take(file: string): Promise<void> {
    const { connection, leases, bundles, poller } = this.parts;
    let answer: PollResponse | undefined;
    const signed = [];
    for await (const { poll, receipt } of readCarried(file, 'answer', carriedAnswer)) {
      answer = poll ?? answer;
      if (receipt) signed.push(receipt);
    }
    if (!answer) throw refused('The answer holds no lease.', 'Run "toolgate gateways exchange" again.');
    const lease = await poller.verify(answer);
    // A lease's number does here what the nonce does in a poll.
    const held = leases.latest?.number ?? 0;
    if (lease.number < held) {
      throw refused('The gateway has taken a later answer.', 'Make a new export, and import the answer to that.');
    }
    const { signingKey } = connection.enrollment;
    const receipts = await Promise.all(signed.map((jws) => signedBatchReceipt.verify(jws, signingKey)));

    if (lease.number > held) {
      // Signed at some time in the past, so it can only move the clock forward.
      await poller.handlers.onLease(lease, -Infinity, answer.lease);
      await this.acknowledge(receipts.filter(({ gatewayId }) => gatewayId === lease.gatewayId));
    }
    if (!answer.bundle || lease.renews?.serial === bundles.active?.serial) return;
    if (await poller.handlers.onBundle(answer.bundle)) return;
    throw refused(`The bundle was refused. ${bundles.trouble.message}`, 'Locks and revocations have been applied.');
  }

  /** Plays the control plane's answers to the spool, for as long as it asks what they answer. */
  private async acknowledge(receipts: BatchReceipt[]): Promise<void> {
    const { spool } = this.parts;
    const send = async ({ chainId, firstSeq, lastSeq, lastHash }: Batch) => {
      const at = receipts.findIndex(
        (each) =>
          each.chainId === chainId &&
          each.lastSeq === lastSeq &&
          each.lastHash === lastHash &&
          each.firstSeq <= firstSeq,
      );
      if (at < 0) throw new NoReceipt();
      return receipts.splice(at, 1)[0]!;
    };
    const asked = (receipt: BatchReceipt) => receipt.firstSeq > receipt.lastSeq;
    await spool.recheck(async ({ chainId, lastSeq }) => {
      const receipt = receipts.find((each) => asked(each) && each.chainId === chainId && each.lastSeq === lastSeq);
      return receipt ?? { headSeq: lastSeq, forked: false };
    });
    try {
      while (spool.shippable() !== 'nothing') await spool.ship(send);
    } catch (error) {
      if (!(error instanceof NoReceipt)) throw error;
    }
  }
}
