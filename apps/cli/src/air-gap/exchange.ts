import { carriedAnswer, type CarriedAnswer, carriedMessage, type CarriedMessage } from '@toolgate/contracts';
import { readCarried, writeCarried } from '@toolgate/gateway';
import { ApiError } from '@toolgate/sdk';
import { connectToApi } from '../api/client.ts';
import { commandLine } from '../terminal/invocation.ts';
import { note, type OutputOptions, printResult } from '../terminal/output.ts';

/** None of these may keep events from the log, nor one server's trouble keep locks from the gateway. */
const PASSED_OVER: Partial<Record<CarriedMessage['kind'], string[]>> = {
  dispatch: ['UNKNOWN_SERVER', 'UNAVAILABLE', 'TOO_LARGE', 'GATEWAY_REVOKED'],
  // Only a restored control plane needs it, and that answers no poll until it has seen a lease that it lost.
  lease: ['TOO_LARGE'],
};
const LONG_LEASE =
  "It was the gateway's lease, which is needed after a restore. Raise the control plane's --max-api-request-bytes.";

export async function exchange(exported: string, file: string, options: OutputOptions): Promise<void> {
  const { gateways } = await connectToApi();
  const answers: CarriedAnswer[] = [];
  let failure: unknown;
  for await (const message of readCarried(exported, 'export', carriedMessage)) {
    try {
      answers.push(carriedAnswer.parse(JSON.parse(await gateways.deliver(JSON.stringify(message)))));
    } catch (error) {
      if (!(error instanceof ApiError && PASSED_OVER[message.kind]?.includes(error.code))) throw error;
      note(`warning: ${error.message}${message.kind === 'lease' ? ` ${LONG_LEASE}` : ''}`);
      failure = error;
    }
  }
  const poll = answers.at(-1)?.poll;
  if (!poll) throw failure;
  await writeCarried(file, 'answer', answers);
  const bundle = poll.bundle !== undefined;
  await printResult(options, { file, bundle }, [
    `Wrote a lease${bundle ? ', a new bundle' : ''} and the receipts to ${file}. On the gateway's machine, run:`,
    `  ${commandLine('gateway', 'import', file)}`,
  ]);
}
