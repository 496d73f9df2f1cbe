import { readFile } from 'node:fs/promises';
import { type ConfigFileResult, readConfigFile } from '@toolgate/contracts/config-file';
import { decodeText } from '@toolgate/contracts/text';

export const readTrustedConfig = async (path: string): Promise<ConfigFileResult> =>
  readConfigFile(await readFile(path).then(decodeText, () => ''));
