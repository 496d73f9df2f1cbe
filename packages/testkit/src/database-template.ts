import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { appendFile, mkdir, mkdtemp, rename } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { TempDir } from './temp-dir.ts';

/** The global setup that gives a test run its folder of templates. */
export function setup() {
  const templates = new TempDir();
  process.env.TOOLGATE_TEST_TEMPLATES = templates.path;
  return () => templates[Symbol.asyncDispose]();
}

/**
 * Gives a new data folder a copy of the empty database that `migrate` made once in this run, which spares it most of
 * a first start. Outside a test run it does nothing.
 */
export async function copyDatabase(of: 'source' | 'build', migrate: (dataDir: string) => Promise<unknown>, to: string) {
  const templates = process.env.TOOLGATE_TEST_TEMPLATES;
  if (!templates) return;
  const template = path.join(templates, of);
  if (!existsSync(template)) {
    const draft = await mkdtemp(`${template}-`);
    await migrate(draft);
    // Tests kill processes, which loses no write. Only a power cut would.
    await appendFile(path.join(draft, 'postgres/data/postgresql.auto.conf'), 'fsync = off\n');
    // Another worker may have been faster.
    await rename(draft, template).catch(() => undefined);
  }
  await mkdir(to, { recursive: true, mode: 0o700 });
  await promisify(execFile)('cp', ['-Rp', path.join(template, 'postgres'), to]);
}
