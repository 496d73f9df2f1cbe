import { resolve } from 'node:path';
import type { AuditFilter, Toolgate } from '@toolgate/sdk';
import { connectToApi } from '../api/client.ts';
import { filterOf, type FilterOptions } from '../audit/filter.ts';
import { UsageError } from '../terminal/failure.ts';
import { openOutput, saveOutput } from '../terminal/output-file.ts';
import { count, note, type OutputOptions, printResult, safe, write } from '../terminal/output.ts';
import { showProgress } from '../terminal/progress.ts';

interface ExportOptions extends FilterOptions, OutputOptions {
  format: 'jsonl' | 'csv' | 'ocsf';
  proof?: string;
  output?: string;
}

/** Files and pipes get the very bytes that were hashed. */
const print = (data: Buffer) =>
  write(process.stdout.isTTY ? data.toString().split(/\r?\n/).map(safe).join('\n') : data);

export async function writeAudit(
  api: Toolgate,
  filter: AuditFilter,
  options: Pick<ExportOptions, 'format' | 'output' | 'proof'>,
) {
  const { format, output } = options;
  const file = output ? await openOutput(output) : undefined;
  const proof = options.proof ? await openOutput(options.proof) : undefined;

  const done = { exportId: '', events: 0, output, proof: options.proof };
  for await (const part of api.evidence.export({ filter, format, proof: Boolean(proof) })) {
    const data = Buffer.from(part.data, 'base64');
    await (file ? file.write(data) : print(data));
    await proof?.write(part.proof);
    done.exportId = part.exportId;
    done.events += part.events;
    showProgress(`Exported ${count(done.events, 'event')}`);
  }
  await file?.finish();
  await proof?.finish();
  return done;
}

export async function exportAudit(words: string[], options: ExportOptions): Promise<void> {
  const { format, output, json } = options;
  if (json && format === 'csv' && !output) {
    throw new UsageError('USAGE', '--json prints only JSON, so it cannot print CSV.', 'Leave it out, or add --output.');
  }
  if (output && options.proof && resolve(output) === resolve(options.proof)) {
    throw new UsageError('USAGE', '--output and --proof name the same file.', 'Give each a file of its own.');
  }
  const api = await connectToApi();
  const filter = await filterOf(api, words, options);
  const done = await writeAudit(api, filter, options);
  const { proof } = options;

  const told = [
    `Exported ${count(done.events, 'event')}${output ? ` to ${output}` : ''}.`,
    ...(proof ? [`To check them: toolgate audit verify ${output ?? 'EVENTS'} --proof ${options.proof}`] : []),
    ...(proof && (filter.from || filter.to)
      ? ['The proof also shows calls that overlap an end of the period, if any. "audit verify" counts them.']
      : []),
  ];
  if (output) await printResult(options, done, told);
  else if (proof && !json) note(...told);
}

export async function saveCheckpoint(options: OutputOptions & { output?: string }): Promise<void> {
  const { output } = options;
  const text = await (await connectToApi()).evidence.checkpoint();
  if (!output) return write(text);
  await saveOutput(output, text);
  await printResult(options, { output }, [
    `Saved ${output}. Keep it where the control plane's operator cannot change it.`,
    `To compare a later export with it, give "toolgate audit verify" --checkpoint ${output}`,
  ]);
}
