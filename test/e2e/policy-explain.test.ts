/* oxlint-disable unicorn/no-thenable -- `then` is the key's name in toolgate.yaml */
import { deploy, open, outcomeOf, startUpstream, TempDir } from '@toolgate/testkit';
import { suiteOwner } from '@toolgate/testkit/vitest';
import { beforeAll, expect, test } from 'vitest';

const suite = suiteOwner();
let acme, crm, config;

beforeAll(async () => {
  const inputSchema = { type: 'object', properties: { amount: { type: 'number' }, projectId: {} } };
  const tools = { find: {}, export: {}, refund: { inputSchema }, wipe: {}, unlisted: {} };
  crm = suite.own(await startUpstream({ tools }));
  const entries = {
    find: { risk: 'low', scopes: ['read:crm'], unscoped: true },
    export: { risk: 'low', scopes: ['read:crm'], resources: ['resource.file'] },
    refund: { risk: 'medium', scopes: ['billing:write'], binds: { project: 'projectId' } },
    wipe: { risk: 'critical', scopes: [] },
    'new_*': open,
  };
  config = {
    servers: { crm: crm.config({ tools: entries }) },
    identity: { issuer: 'https://login.example.com', clientId: 'toolgate', roles: { sales: 'employee' } },
    users: {
      dana: { email: 'dana@example.com', within: ['project:123'] },
      vic: { email: 'vic@example.com', role: 'viewer' },
      aud: { email: 'aud@example.com', role: 'auditor' },
    },
    roles: { viewer: { scopes: ['read:*'] } },
    clients: { plugin: { trust: 'untrusted' } },
    agents: {
      ada: { scopes: ['*'] },
      reader: { scopes: ['read:*'] },
      portal: { user: 'dana', scopes: ['*'] },
      sales: { users: ['group:sales', 'vic'], scopes: ['*'] },
    },
    rules: [{ name: 'large', tools: ['crm__refund'], when: 'args.amount > 1000', then: 'four_eyes_required' }],
    budgets: [{ name: 'daily', tools: ['crm__refund'], sum: 'args.amount', max: 5000, per: '1d', by: 'agent' }],
  };
  acme = suite.own(await deploy(config));
});

const explain = (question) => acme.tenant.api.policy.explain(question);
const refund = (args) => ({ tool: 'crm__refund', args });

test.each([
  [{ agent: 'reader', ...refund() }, 'UNKNOWN_TOOL', 'The agent reader lacks the scope billing:write'],
  [{ agent: 'sales', user: 'vic', ...refund() }, 'UNKNOWN_TOOL', 'The role viewer lacks the scope billing:write'],
  [{ agent: 'ada', tokenScopes: ['read:*'], ...refund() }, 'UNKNOWN_TOOL', 'The token lacks the scope billing:write'],
  [{ agent: 'ada', client: 'plugin', ...refund() }, 'UNKNOWN_TOOL', 'the client plugin reaches only low'],
  [{ agent: 'ada', tool: 'crm__wipe' }, 'UNKNOWN_TOOL', 'the role employee reaches only high'],
  [{ agent: 'ada', tool: 'crm__export' }, 'UNKNOWN_TOOL', 'The agent ada lacks the resource scope resource.file'],
  [{ agent: 'ada', tool: 'crm__unlisted' }, 'UNKNOWN_TOOL', 'No entry under servers.crm.tools matches unlisted'],
  [{ agent: 'ada', tool: 'crm__new_typo' }, 'UNKNOWN_TOOL', 'does not offer crm__new_typo'],
  [
    { agent: 'portal', ...refund({ amount: 1, projectId: '9' }) },
    'POLICY_DENIED',
    'user dana does not reach project:9',
  ],
  [{ agent: 'portal', ...refund('{"amount":1,"projectId":123.0}') }, 'POLICY_DENIED', 'not reach project:123.0'],
  [{ agent: 'ada', ...refund({ amount: '5' }) }, 'INVALID_ARGUMENTS', '"amount" must be number'],
  [{ agent: 'ada', ...refund({}) }, 'POLICY_DENIED', 'The rule "large" (args.amount > 1000) cannot judge the call'],
  [{ agent: 'ada', ...refund({ amount: 1001 }) }, 'APPROVAL_REQUIRED', 'holds, and demands four_eyes_required'],
  [{ agent: 'sales', tool: 'crm__find' }, 'UNAUTHENTICATED', 'acts only for people who sign in'],
  [{ agent: 'sales', user: 'dana', tool: 'crm__find' }, 'UNAUTHENTICATED', 'does not include dana'],
  [{ agent: 'sales', user: 'new@example.com', tool: 'crm__find' }, 'UNAUTHENTICATED', 'has no role'],
  [{ agent: 'sales', user: 'new@example.com', groups: ['sales'], tool: 'crm__find' }, null, 'Allowed.'],
  [{ agent: 'ada', ...refund() }, null, 'It depends on the arguments. The rule "large"'],
])('%j is explained', async (question, code, sentence) => {
  expect(await explain(question)).toMatchObject({ code, summary: expect.stringContaining(sentence) });
});

test('without a tool, it lists what the gateway lists', async () => {
  const { abilities } = await explain({ agent: 'portal' });

  expect(abilities.map(({ name }) => name)).toEqual(await (await acme.connect('portal')).toolNames());
  expect(abilities).toMatchObject([{ decision: 'allow', conditions: [] }, { decision: 'depends' }]);
});

test('what a caller can do comes in pages too, and can be searched', async () => {
  const { policy } = acme.tenant.api;
  const { abilities } = await explain({ agent: 'portal' });
  const pages = [];
  for await (const { nodes } of policy.abilities({ agent: 'portal' }).pages(null, 1)) pages.push(nodes);

  expect(pages).toEqual(abilities.map((ability) => [ability]));
  expect(await policy.abilities({ agent: 'portal', search: 'REFUND' }).toArray()).toEqual([abilities[1]]);
  expect(await policy.explainCaller({ agent: 'sales' })).toMatchObject({ decision: 'deny' });
  expect(await policy.abilities({ agent: 'sales' }).toArray()).toEqual([]);
});

test('it knows what has been spent, what is locked and what is quarantined', async () => {
  const client = await acme.connect('ada');
  expect(outcomeOf(await client.call('crm__refund', { amount: 900 }))).toBe('success');
  expect((await explain({ agent: 'ada', ...refund({ amount: 4200 }) })).summary).toContain('has 4100 left, too little');

  await acme.tenant.cli('lock', '--agent', 'reader');
  expect(await explain({ agent: 'reader', tool: 'crm__find' })).toMatchObject({ code: 'LOCKED' });
  expect(await explain({ agent: 'ada', tool: 'crm__find' })).toMatchObject({ code: null });

  crm.script.tools.new_report = {};
  await crm.notify('notifications/tools/list_changed');
  await expect
    .poll(() => explain({ agent: 'ada', tool: 'crm__new_report' }))
    .toMatchObject({ code: 'TOOL_QUARANTINED' });
});

test('the command answers for a draft, level by level, and changes nothing', async () => {
  await using dir = new TempDir();
  const rules = [{ name: 'nights', when: 'now.getHours("Europe/Berlin") < 6', then: 'deny' }];
  const draft = dir.write('draft.yaml', JSON.stringify({ tenant: acme.tenant.slug, ...config, rules }));
  const ask = (...flags) => acme.tenant.cli('policy', 'explain', '--agent', 'ada', '--tool', 'crm__find', ...flags);

  const { stdout, code } = await ask('--config', draft, '--at', '2027-01-04T04:30:00Z');
  expect(code).toBe(0);
  expect(stdout).toMatch(/^Refused\. The rule "nights".*\n\n {2}role +ok[^]*tool scope +ok[^]*rules +REFUSED/);
  expect((await ask('--json', '--at', '2027-01-04T04:30:00Z')).json()).toMatchObject([{ decision: 'allow' }]);
});

test.each([
  { agent: 'nobody' },
  { agent: 'sales', user: 'vik' },
  { agent: 'ada', ...refund('{"amount":1,"amount":2}') },
])('%j is a mistake, not a refusal', (question) =>
  expect(explain(question)).rejects.toMatchObject({ code: 'INVALID_INPUT' }),
);

test('an auditor may explain, test and replay, but not roll back', async () => {
  const { slug } = acme.tenant;
  const { api: auditor } = await acme.person('aud');

  expect(await auditor.policy.explain({ agent: 'ada' })).toMatchObject({ decision: 'allow' });
  expect(await auditor.policy.test('cases: [{ agent: ada, tool: crm__wipe, expect: hidden }]')).toMatchObject([
    { passed: true },
  ]);
  expect(await auditor.policy.replay(JSON.stringify({ tenant: slug, ...config }))).toMatchObject({ changed: 0 });
  await expect(auditor.config.rollback(0)).rejects.toMatchObject({ code: 'FORBIDDEN' });
});

test('a draft whose rule would run for hours is given up', async () => {
  const list = JSON.stringify(Array.from({ length: 50 }, (_, index) => index));
  const when = ['a', 'b', 'c', 'd', 'e', 'f'].reduce((inner, name) => `${list}.all(${name}, ${inner})`, 'true');
  const draft = JSON.stringify({ tenant: acme.tenant.slug, ...config, rules: [{ name: 'slow', when, then: 'deny' }] });

  await expect(explain({ agent: 'ada', tool: 'crm__find', draft })).rejects.toMatchObject({ code: 'TOO_SLOW' });
  expect(await explain({ agent: 'ada', tool: 'crm__find' })).toMatchObject({ decision: 'allow' });
});
