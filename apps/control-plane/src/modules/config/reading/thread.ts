import { parentPort, workerData } from 'node:worker_threads';
import { type ConfigFile, readConfigFile, type Refused } from '@toolgate/contracts/config-file';

/** The outline is JSON text, which costs nothing to receive. Most are never looked at. */
export type Answer = Refused | (Omit<ConfigFile, 'locate' | 'outline'> & { outline: string });

const file = readConfigFile(workerData as string);
const answer: Answer = file.ok
  ? { ok: true, document: file.document, config: file.config, outline: JSON.stringify(file.outline()) }
  : file;
parentPort!.postMessage(answer, []);
