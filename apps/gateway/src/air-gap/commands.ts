import { createReadStream } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { carriedAnswer, type CarriedAnswer, ToolgateError } from '@toolgate/contracts';
import { DraftFile } from '@toolgate/files';
import { isRunning } from '../folder-lock.ts';
import { identityIn } from '../sync/enrollment.ts';
import { readCarried, writeCarried } from './carried-file.ts';
import { enrollByFile, requestEnrollment } from './enrollment.ts';
import { Errand, type Outcome } from './errands.ts';

/** False if the gateway has still to enrol. */
async function isEnrolled(dataDir: string): Promise<boolean> {
  const { membership } = (await identityIn(dataDir).read()) ?? {};
  if (!membership || membership.airGapped) return membership !== undefined;
  const message = `The gateway in ${dataDir} syncs over the network.`;
  throw new ToolgateError('NOT_AIR_GAPPED', message, 'Enrol one by file, with a --data-dir of its own.');
}

/** Undefined if the gateway is not running. */
async function outcomeOf(dataDir: string, errand: Errand): Promise<Outcome | undefined> {
  for (; await isRunning(dataDir); await sleep(50)) {
    const outcome = await errand.outcome.read();
    if (!outcome) continue;
    await errand.remove('done');
    const { failure } = outcome;
    if (failure) throw new ToolgateError(failure.code, failure.message, failure.remedy);
    return outcome;
  }
  return undefined;
}

/** Writes what the gateway has to tell its control plane. Before it has enrolled, that is its request to. */
export async function exportToFile(dataDir: string, file: string, token?: string): Promise<{ enrolling: boolean }> {
  await mkdir(dataDir, { recursive: true, mode: 0o700 });
  if (!(await isEnrolled(dataDir))) {
    await writeCarried(file, 'export', [{ kind: 'enroll', request: await requestEnrollment(dataDir, token) }]);
    return { enrolling: true };
  }
  const errand = await Errand.create(dataDir, 'export');
  try {
    await writeFile(errand.path(), '');
    if (!(await outcomeOf(dataDir, errand))) {
      throw new ToolgateError('NO_GATEWAY', `The gateway in ${dataDir} is not running.`, 'Start it, and export again.');
    }
    await (await DraftFile.open(file)).finish(createReadStream(errand.path('out')));
    return { enrolling: false };
  } finally {
    await errand.remove('export', 'out');
  }
}

/** Undefined if the gateway is not running: it then takes the answer when it starts. */
export async function importFromFile(dataDir: string, file: string): Promise<Outcome | undefined> {
  const answers: CarriedAnswer[] = [];
  for await (const answer of readCarried(file, 'answer', carriedAnswer)) answers.push(answer);
  if (!(await isEnrolled(dataDir))) await enrollByFile(dataDir, answers.at(-1) ?? {});
  const errand = await Errand.create(dataDir, 'import');
  await writeCarried(errand.path(), 'answer', answers);
  return outcomeOf(dataDir, errand);
}
