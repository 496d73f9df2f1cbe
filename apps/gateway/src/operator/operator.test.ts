import { readConfigFile } from '@toolgate/contracts/config-file';
import { TempDir } from '@toolgate/testkit/temp-dir';
import { expect, test } from 'vitest';
import { loadGroupKey } from './group-key.ts';
import { Operator } from './operator.ts';

const config = `tenant: acme
servers:
  crm: { command: [node, crm.js], trust: verified, env: { KEY: { secret: CRM_KEY } } }
`;

async function admit(configFile, secretFile) {
  await using dir = new TempDir();
  dir.write('secrets/CRM_KEY', secretFile);
  const trustedConfig = dir.write('toolgate.yaml', configFile);
  const settings = { dataDir: dir.path, trustedConfig, allowCommands: [], allowSandboxedCommands: [], allowHosts: [] };
  const operator = new Operator({ ...settings, rebindSecrets: [], log: console }, loadGroupKey(dir.path));
  await operator.readOwnConfig();
  return operator.admit(readConfigFile(config).config.servers).get('crm');
}

test.each([
  ['UTF-8 with a BOM', (text) => `\ufeff${text}`],
  ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['big-endian UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
])("the operator's config and secret files may be %s", async (_, saved) => {
  expect(await admit(saved(config), saved('pässword\r\n'))).toMatchObject({ env: { KEY: 'pässword' } });
});

test.each(['latin1', 'utf16le'])('a secret in unmarked %s is not sent garbled', async (encoding) => {
  expect(await admit(config, Buffer.from('pässword', encoding))).toBe(
    'The secret CRM_KEY is not UTF-8 text. Save it as UTF-8.',
  );
});
