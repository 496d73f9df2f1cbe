import { parentPort, workerData } from 'node:worker_threads';
import type { ConfigProblem } from '@toolgate/contracts';
import { type ConfigFile, readConfigFile, type Refused } from '@toolgate/contracts/config-file';

export interface Question {
  source: string;
  /** Mistakes that the schema cannot see. With any, the file is refused. */
  problems: ConfigProblem[];
}

/** The outline is JSON text, which costs nothing to receive. Most are never looked at. */
export type Answer = Refused | (Omit<ConfigFile, 'locate' | 'outline'> & { outline: string });

const { source, problems } = workerData as Question;
const file = readConfigFile(source, () => problems);
const answer: Answer = file.ok
  ? { ok: true, document: file.document, config: file.config, outline: JSON.stringify(file.outline()) }
  : file;
parentPort!.postMessage(answer, []);
