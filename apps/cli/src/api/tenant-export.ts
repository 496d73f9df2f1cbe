import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { writeAudit } from '../evidence/export.ts';
import { UsageError } from '../terminal/failure.ts';
import { openOutput } from '../terminal/output-file.ts';
import { count, type OutputOptions, printResult } from '../terminal/output.ts';
import { connectToApi } from './client.ts';

export async function exportTenant(folder: string, options: OutputOptions & { reason?: string }): Promise<void> {
  const api = await connectToApi();
  const pages = api.privacy.exportTenant(options.reason).pages();
  // Before the folder is made, so that a refusal leaves nothing behind.
  let page = await pages.next();
  await mkdir(folder, { mode: 0o700 }).catch(({ code }: NodeJS.ErrnoException) => {
    const cause = code === 'EEXIST' ? 'already exists' : `cannot be made (${code})`;
    throw new UsageError('INVALID_FILE', `${folder} ${cause}.`, 'Name a new folder inside one that you may write to.');
  });

  const file = await openOutput(join(folder, 'records.jsonl'));
  let records = 0;
  for (; !page.done; page = await pages.next()) {
    await file.write(page.value.nodes.map((line) => `${line}\n`).join(''));
    records += page.value.nodes.length;
  }
  await file.finish();
  const [output, proof] = [join(folder, 'audit.jsonl'), join(folder, 'audit.proof')];
  const { events } = await writeAudit(api, {}, { format: 'jsonl', output, proof });
  await printResult(options, { folder, records, events }, [
    `Exported ${count(records, 'record')} and ${count(events, 'audit event')} to ${folder}.`,
    `To check the log: toolgate audit verify ${output} --proof ${proof}`,
  ]);
}
