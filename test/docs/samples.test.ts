import { readConfigFile } from '@toolgate/contracts/config-file';
import { checkConfig } from '@toolgate/policy';
import { readCaseFile } from '@toolgate/trials';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { blocksOf, pages } from './pages.ts';

// A sample is a whole toolgate.yaml or a part of one. A part is read within this file.
const server = {
  url: 'https://mcp.example.com/mcp',
  trust: 'verified',
  tools: { '*': { scopes: ['use'], risk: 'low' } },
};
const around = {
  tenant: 'acme',
  servers: { tickets: server, mail: server, crm: server },
  identity: { issuer: 'https://login.example.com', clientId: 'toolgate' },
  agents: { support: { users: ['group:support'] }, portal: {} },
  rules: parse('[{ name: large-refunds, when: args.amount > 1000, then: deny }]'),
};

/** The first line of a sample for another program names that program's file, as in "# prometheus.yml". */
const isForeign = (text) => /^# (?!toolgate\.yaml)\S+\.ya?ml\b/.test(text);

function problemsOf(text, configOfCases = JSON.stringify(around)) {
  const sample = parse(text, { merge: true });
  if (isForeign(text)) return undefined;
  if (sample.tenant) return readConfigFile(text, checkConfig).problems;
  if (sample.cases) return readCaseFile(text, readConfigFile(configOfCases).config).problems;
  const part = sample.tools || sample.auth ? { servers: { sample: { ...server, ...sample } } } : sample;
  const whole = { ...around, ...part, servers: { ...around.servers, ...part.servers } };
  return readConfigFile(JSON.stringify(whole), checkConfig).problems;
}

const samples = pages.flatMap((page) => {
  const blocks = blocksOf(page).filter(({ language }) => language === 'yaml');
  const config = blocks.find(({ text }) => /^tenant:/m.test(text))?.text;
  return blocks.map((block) => ({ ...block, config }));
});

test.each(samples)('the YAML at $place is valid', ({ text, config }) => {
  expect(problemsOf(text, config)).toBeUndefined();
});

test('a misspelt key is found, in a section or in a server', () => {
  for (const text of ['agnets: {}', 'auth: { baerer: {} }', 'cases: [{ agnet: portal }]'])
    expect(problemsOf(text)).not.toBeUndefined();
});
