import { configSchema } from '@toolgate/contracts';
import { describe, expect, test } from 'vitest';
import {
  checkArguments,
  checkConfig,
  entryFor,
  judge,
  maySee,
  parseKeepingNumbers,
  Policy,
  reviewConfig,
} from './index.ts';

const low = { scopes: [], risk: 'low' };
const configOf = ({ tools = { '*': low }, resources, agent = {}, ...rest }) =>
  configSchema.parse({
    tenant: 'acme',
    servers: { crm: { url: 'https://crm.example.com', tools, resources } },
    agents: { bot: agent },
    ...rest,
  });

function decide(setup, json, tool = 'update') {
  const policy = new Policy({ config: configOf(setup), users: [{ name: 'dana', id: 'usr_1' }] });
  const [caller, target] = [policy.caller({ agent: 'bot' }), policy.target('crm', 'tool', tool)];
  if (!target || !maySee(caller.grants, target.entry)) return 'hidden';
  const { refusal, demands } = judge(caller, target, parseKeepingNumbers(json), {
    now: Date.UTC(2027, 0, 4, 23),
    readUntrusted: false,
  });
  return refusal ? 'denied' : demands.map(({ confirmation }) => confirmation).join() || 'allowed';
}

// oxlint-disable-next-line unicorn/no-thenable -- the key's name in toolgate.yaml
const rule = (when, tools = ['crm__*']) => ({ rules: [{ name: 'r', tools, when, then: 'deny' }] });

test('the exact name applies, else the longest pattern, else the riskier', () => {
  const { crm } = configOf({ tools: { '*': low, 'get_*': low, '*_all': { risk: 'forbidden' }, get_x: low } }).servers;
  expect(['get_x', 'get_y', 'get_all', 'constructor'].map((name) => entryFor(crm, 'tool', name).pattern)).toEqual([
    'get_x',
    'get_*',
    '*_all',
    '*',
  ]);
});

describe('a rule', () => {
  test.each([
    ['{"amount":1000}', 'allowed'],
    ['{"amount":1000.0,"id":9007199254740993,"other":{"Amount":1}}', 'allowed'],
    ['{"amount":1e4}', 'denied'],
    ['{"amount":"5"}', 'denied'],
    ['{"amount":null}', 'denied'],
    ['{}', 'denied'],
    ['{"amount":1,"AMOUNT":5000}', 'denied'],
    ['{"amount":1000.00000000000000001}', 'denied'],
  ])('on the amount, given %s: %s', (json, verdict) => {
    expect(decide(rule('args.amount > 1000'), json)).toBe(verdict);
  });

  test('is not escaped by a look-alike of an optional or nested key', () => {
    expect(decide(rule('has(args.force)'), '{"Force":true}')).toBe('denied');
    expect(decide(rule('args.to.exists(t, has(t.skip))'), '{"to":[{"ſkip":true}]}')).toBe('denied');
    expect(decide(rule('has(args.force)'), '{"constructor":{"$typeName":"x"}}')).toBe('allowed');
  });

  test('reads the caller, the tool and the time', () => {
    const setup = { agent: { user: 'dana' }, users: { dana: { email: 'dana@example.com', groups: ['ops'] } } };
    const when =
      '"ops" in user.groups && agent.name == "bot" && tool.risk == "low" && now.getHours("Europe/Berlin") == 0';
    expect(decide({ ...setup, ...rule(`!(${when})`) }, '{}')).toBe('allowed');
  });

  test('still holds for a tool whose name was shortened', () => {
    expect(decide(rule('true', ['crm__*_forever']), '{}', `${'x'.repeat(60)}_forever`)).toBe('denied');
  });

  test.each(['args.a >', 'amount > 1', 'user.rol == "x"', 'args.a.beginsWith("x")'])(
    '%s is refused when saved',
    (when) => {
      expect(checkConfig(configOf(rule(when)))).toMatchObject([{ path: ['rules', 0, 'when'] }]);
    },
  );

  test('that names no server is refused when saved', () => {
    expect(checkConfig(configOf(rule('args.to.all(t, t != "")', ['refund', 'crm__refund', '*__x'])))).toMatchObject([
      { path: ['rules', 0, 'tools', 0] },
    ]);
  });
});

describe('a confined caller', () => {
  const setup = {
    agent: { within: ['project:123'] },
    tools: { update: { ...low, binds: { project: 'id' } }, all: low, help: { ...low, unscoped: true } },
  };

  test.each([
    ['{"id":"123"}', 'allowed'],
    ['{"id":[123,"123"]}', 'allowed'],
    ['{"id":123.0}', 'denied'],
    ['{"id":[123,124]}', 'denied'],
    ['{"id":[]}', 'denied'],
    ['{"id":{"$ne":1}}', 'denied'],
    ['{"id":123,"ID":124}', 'denied'],
    ['{}', 'denied'],
  ])('with %s is %s', (json, verdict) => {
    expect(decide(setup, json)).toBe(verdict);
  });

  test('sees only tools that are bound or unscoped', () => {
    expect([decide(setup, '{}', 'all'), decide(setup, '{}', 'help')]).toEqual(['hidden', 'allowed']);
  });
});

test('a critical tool keeps its step-up', () => {
  const tools = { update: { scopes: [], risk: 'critical', confirmation: 'no_confirmation_required' } };
  expect(decide({ tools, agent: { role: 'admin' } }, '{}')).toBe('step_up_auth_required');
  expect(decide({ tools }, '{}')).toBe('hidden');
});

test.each([
  ['file:///docs/a%20b.txt', true],
  ['file:///docs/../etc/passwd', false],
  ['file:///docs/%2e%2e/etc', false],
  ['file:///docs/..%5cetc', false],
  ['file:///docs/%68r/pay.txt', false],
  ['file:///docs//hr/pay.txt', false],
  ['file:///docs/HR/pay.txt', false],
  ['file:///docs/key?x', false],
])('%s is readable: %s', (uri, readable) => {
  const resources = {
    'file:///docs/*': low,
    'file:///docs/hr/*': { risk: 'forbidden' },
    'file:///docs/key': { risk: 'forbidden' },
  };
  const target = new Policy({ config: configOf({ resources }), users: [] }).target('crm', 'resource', uri);
  expect(target?.entry.risk === 'low').toBe(readable);
});

test('a review warns of what is valid but probably not meant', () => {
  const tools = { '*': low, gone: low, pay: { scopes: ['pay'], risk: 'critical' } };
  const items = ['get_a', 'deleteAll', 'pay'].map((name) => ({
    server: 'crm',
    kind: 'tool',
    name,
    pin: null,
    state: 'matching',
  }));
  const { matches, warnings } = reviewConfig(configOf({ tools, agent: { scopes: ['pay'] } }), items);
  expect(matches[0]).toMatchObject({ pattern: '*', names: ['get_a', 'deleteAll'] });
  expect(warnings.map(({ message }) => message)).toEqual([
    expect.stringMatching(/crm__deleteAll looks like a write/),
    expect.stringMatching(/"gone" matches no tool/),
    expect.stringMatching(/grant crm__pay, which its role \(employee\) hides/),
  ]);
});

test.each([
  [2, []],
  [3, ['agents.bot.rateLimit']],
  [4, ['servers.crm.tools.*.rateLimit', 'agents.bot.rateLimit']],
])('with %i replicas, a review names the limits whose share is no call', (replicas, paths) => {
  const tools = { '*': { ...low, rateLimit: { calls: 3, per: '1m' } } };
  const config = configOf({ tools, agent: { rateLimit: { calls: 2, per: '1m' } }, groups: { default: { replicas } } });
  expect(reviewConfig(config, []).warnings.map(({ path }) => path.join('.'))).toEqual(paths);
});

describe('an argument of another type never slips past', () => {
  test.each([
    ['args.mode == "delete"', '{"mode":["delete"]}'],
    ['args.mode == "delete"', '{"mode":null}'],
    ['args.force == true', '{"force":"true"}'],
    ['args.id in [7, 8]', '{"id":"7"}'],
    ['"admin" in args.roles', '{"roles":["user",["admin"]]}'],
    ['args.to.exists(t, t == "x")', '{"to":[{"t":"x"}]}'],
    ['args.mode in ["delete", null]', '{"mode":["delete"]}'],
    ['args.mode in {"delete": true}', '{"mode":["delete"]}'],
    ['args.id in {7: true}', '{"id":"7"}'],
    ['args.id in {7: true}', '{"id":7}'],
    ['args.ids == [7]', '{"ids":["7"]}'],
    ['args.where == {"all": true}', '{"where":{"all":"true"}}'],
    ['args.where == {"all": true}', '{"where":{"All":true}}'],
    ['"force" in args', '{"Force":true}'],
    ['args.mode == (has(args.x) ? null : "delete")', '{"mode":["delete"]}'],
    ['double(args.amount) > 1000.0', '{"amount":"5,000"}'],
    ['double(args.amount) > 1000.0', '{"amount":"NaN"}'],
    ['double(args.amount) > 1000.0', '{"amount":"5000 EUR"}'],
  ])('%s with %s', (when, json) => {
    expect(decide(rule(when), json)).toBe('denied');
  });

  test.each([
    ['args.mode in ["delete", null]', '{"mode":"read"}'],
    ['args.mode in ["delete"] || args.id in {7: true}', '{"mode":"read","id":8}'],
    ['(has(args.mode) ? args.mode : null) == "delete"', '{}'],
    ['args.ids == [7] || args.where == {"all": true}', '{"ids":[7,8],"where":{"all":false,"x":1}}'],
    ['double(args.amount) > 1000.0', '{"amount":"999.99"}'],
  ])('but %s lets %s through', (when, json) => {
    expect(decide(rule(when), json)).toBe('allowed');
  });

  test('while like types and a literal null compare as usual', () => {
    expect(
      decide(
        rule('args.id in [7, 8] || args.n == 2 || (args.mode != null && args.mode == "x")'),
        '{"id":9,"n":3.5,"mode":null}',
      ),
    ).toBe('allowed');
  });

  test.each([
    ['{"amount":100,"to":["a","b"]}', 'allowed'],
    ['{"amount":100.01,"to":[]}', 'denied'],
    ['{"amount":-101,"to":[]}', 'denied'],
    ['{"amount":"5","to":[]}', 'denied'],
    ['{"amount":[5000],"to":[]}', 'denied'],
    ['{"amount":5,"to":["a","b","c"]}', 'denied'],
    ['{"to":[]}', 'denied'],
  ])('an amount limit, with %s: %s', (json, verdict) => {
    expect(decide({ tools: { update: { ...low, max: { amount: 100 }, maxItems: { to: 2 } } } }, json)).toBe(verdict);
  });
});

test.each(['user.name != "dana"', '!user.email.endsWith("@example.com")'])(
  'a name or address that nobody has verified does not satisfy the rule %s',
  (when) => {
    const config = configOf({ agent: { users: ['*'] }, ...rule(when) });
    const policy = new Policy({ config, users: [] });
    const codeFor = (email) => {
      const caller = policy.caller({
        agent: 'bot',
        person: { id: 'usr_2', email, role: 'employee', unverified: true },
      });
      return judge(caller, policy.target('crm', 'tool', 'update'), {}, { now: 0 }).refusal?.code;
    };
    expect(['dana', 'dana@example.com'].map(codeFor)).toEqual(['POLICY_DENIED', 'POLICY_DENIED']);
  },
);

test('a rule in observe mode is recorded and stops nothing, and a budget takes no negative amount', () => {
  const budgets = [{ name: 'b', tools: ['crm__*'], sum: 'args.amount', max: 5, per: '1d' }];
  const policy = new Policy({
    config: configOf({ rules: [{ ...rule('true').rules[0], mode: 'observe' }], budgets }),
    users: [],
  });
  const judged = (amount) =>
    judge(
      policy.caller({ agent: 'bot' }),
      policy.target('crm', 'tool', 'x'),
      { amount },
      { now: 0, readUntrusted: false },
    );
  expect(judged(2)).toMatchObject({ refusal: undefined, observed: ['r'], charges: [{ amount: 2 }] });
  expect(judged(-2).refusal).toMatchObject({ code: 'POLICY_DENIED', rule: 'b' });
});

test('access is the intersection of user, agent, client and token', () => {
  const config = configOf({
    agent: { users: ['group:sales'], scopes: ['*'] },
    identity: { issuer: 'https://login.example.com', clientId: 'x', roles: { sales: 'employee', leads: 'manager' } },
    clients: { desk: { trust: 'full' }, kiosk: { trust: 'untrusted' } },
  });
  const policy = new Policy({ config, users: [] });
  const grants = (groups, rest) =>
    policy.caller({ agent: 'bot', person: { id: 'u', email: 'u@example.com', groups }, ...rest })?.grants;
  expect(grants(['sales', 'leads'], { clientId: 'desk' }).maxRisk).toBe('critical');
  expect(grants(['sales', 'leads'], { clientId: 'self-registered' }).maxRisk).toBe('high');
  expect(grants(['sales'], { clientId: 'kiosk' }).maxRisk).toBe('low');
  expect(maySee(grants(['sales'], { tokenScopes: ['read'] }), { risk: 'low', scopes: ['write'] })).toBe(false);
  expect([grants(['leads']), policy.caller({ agent: 'bot' })]).toEqual([undefined, undefined]);
});

describe("a rule is checked against its tool's schema", () => {
  const inputSchema = {
    type: 'object',
    properties: { amount: { anyOf: [{ type: 'number' }, { type: 'null' }] }, note: { type: 'string' } },
  };
  const items = [
    {
      server: 'crm',
      kind: 'tool',
      name: 'pay',
      state: 'matching',
      pin: { digest: '', definition: JSON.stringify({ inputSchema }) },
    },
  ];

  function checked(...args) {
    for (const steps = checkArguments(...args); ;) {
      const { done, value } = steps.next();
      if (done) return value;
    }
  }

  test('a rule that has passed is checked again once its tool has another pin', () => {
    const config = configOf(rule('args.amount > 1'));
    const pin = { digest: '', definition: JSON.stringify({ inputSchema: { properties: { sum: {} } } }) };
    expect(checked(config, items, config).warnings).toEqual([]);
    expect(checked(config, [{ ...items[0], pin }], config).warnings).toMatchObject([{ path: ['rules', 0, 'when'] }]);
  });

  test.each(['args.amont > 1', 'has(args.Amount)', 'args.note > 1', 'args.note == 1', 'args.amount + 1 > 2'])(
    '%s is refused',
    (when) => {
      const config = configOf(rule(when));
      expect(checked(config, items).errors).toMatchObject([{ path: ['rules', 0, 'when'] }]);
      expect(checked(config, items, config)).toMatchObject({ errors: [], warnings: [{}] });
    },
  );

  test('a fitting one passes', () => {
    const when = 'args.amount > 1 && user.role == "employee" && double(args.note) > 2.0';
    expect(checked(configOf(rule(when)), items)).toEqual({ errors: [], warnings: [] });
  });
});
