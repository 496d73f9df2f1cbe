import { DAY_MS } from '@toolgate/contracts';
import { type Trust, type Verification, verifyParts } from '@toolgate/audit-log/proof';
import type { Toolgate } from '@toolgate/sdk';
import { connectToApi } from '../api/client.ts';
import { typedRange } from '../audit/typed-time.ts';
import { exit } from '../terminal/exit.ts';
import { saveOutput } from '../terminal/output-file.ts';
import { note, type OutputOptions, printResult, write } from '../terminal/output.ts';
import { showProgress } from '../terminal/progress.ts';
import { type Report, renderReport } from './report-page.ts';
import { trustOf, type TrustOptions } from './trust.ts';
import { describeBreak } from './verdict.ts';

const USUAL_PERIOD_MS = 30 * DAY_MS;

interface ReportOptions extends OutputOptions, TrustOptions {
  since?: string;
  until?: string;
  output?: string;
}

/** Here, and not at the control plane, whose word the result should not rest on. */
const verifyPeriod = (api: Toolgate, filter: { from: string; to: string }, trust: Trust): Promise<Verification> =>
  verifyParts(api.evidence.export({ filter, proof: true }), trust);

export async function report(options: ReportOptions): Promise<void> {
  const now = new Date();
  const { to = now, from = new Date(to.getTime() - USUAL_PERIOD_MS) } = typedRange(options);
  const period = { from: from.toISOString(), to: (to < now ? to : now).toISOString() };
  const trust = await trustOf(options);
  const api = await connectToApi();
  showProgress("Reading and verifying the period's events");
  const facts: Report = {
    ...(await api.evidence.report(period)),
    generatedAt: now.toISOString(),
    retention: await api.evidence.retention(),
    holds: await api.evidence.holds().toArray(),
    verification: await verifyPeriod(api, period, trust),
  };

  const named = `toolgate-report-${facts.tenant}-${period.from.slice(0, 10)}-${period.to.slice(0, 10)}.html`;
  const output = options.output ?? (process.stdout.isTTY && !options.json ? named : undefined);
  if (output) await saveOutput(output, renderReport(facts, trust));
  if (output || options.json) await printResult(options, facts, [`Wrote ${output}. Open it in a browser to print it.`]);
  else await write(renderReport(facts, trust));

  if (facts.verification.ok) return;
  note('The log of this period is NOT whole.', describeBreak(facts.verification.break));
  await exit(1);
}
