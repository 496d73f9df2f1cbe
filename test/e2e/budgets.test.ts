/* oxlint-disable unicorn/no-thenable -- the key's name in toolgate.yaml */
import { deploy, open, outcomeOf, refusalOf, startGateway, startLink, startUpstream, textOf } from '@toolgate/testkit';
import { expect, test } from 'vitest';

const addresses = (count) => Array.from({ length: count }, (_, index) => `person-${index}@example.com`);
const recipients = { name: 'recipients', tools: ['mail__send'], sum: 'size(args.to)', max: 200, per: '1d' };
const tools = { send: {}, read: {} };
const usage = async ({ tenant }) => (await tenant.api.budgets.list().toArray()).map(({ used }) => used);

test('240 single mails count like one to 240 people, over two gateways and a restart', async () => {
  await using mail = await startUpstream({ tools });
  await using acme = await deploy({ servers: { mail }, budgets: [recipients] });
  await using second = await startGateway({ token: await acme.tenant.enroll('second') });
  const clients = [acme.client('ada'), acme.client('bob', { url: second.mcpUrl })];
  const sendSingly = (to) =>
    Promise.all(to.map((address, index) => clients[index % 2].call('mail__send', { to: [address] })));

  const atOnce = await clients[0].call('mail__send', { to: addresses(240) });
  expect(refusalOf(atOnce)).toEqual({ code: 'RATE_LIMITED', callId: expect.any(String), mayHaveRun: false });

  const replies = await sendSingly(addresses(120));
  await acme.gateway.restart();
  replies.push(...(await sendSingly(addresses(120))));

  const refused = replies.filter((reply) => outcomeOf(reply) !== 'success');
  expect(mail.calls).toHaveLength(200);
  expect(refused.map(outcomeOf)).toEqual(Array(40).fill('RATE_LIMITED'));
  expect(refusalOf(refused[0]).retryAfterMs).toBeGreaterThan(23 * 3_600_000);
  expect(await acme.auditEventOf(refused[0])).toMatchObject({ decision: 'deny', rule: 'recipients' });
  expect((await acme.tenant.cli('budgets', 'list', '--json')).json()).toEqual([
    {
      name: 'recipients',
      by: 'tenant',
      holder: 'tenant',
      used: 200,
      remaining: 0,
      max: 200,
      per: '1d',
      closedUntil: null,
    },
  ]);
});

test('each agent or user has a share of their own, and going past one can ask for a confirmation', async () => {
  await using mail = await startUpstream({ tools: { ...tools, wire: {} } });
  await using acme = await deploy({
    servers: { mail: mail.config({ tools: { '*': open, wire: { ...open, risk: 'high' } } }) },
    users: { dana: { email: 'dana@example.com' } },
    agents: { ada: { user: 'dana' }, bob: { user: 'dana' }, nightly: {} },
    budgets: [
      { name: 'each-agent', tools: ['mail__read'], max: 1, per: '1h', by: 'agent' },
      { name: 'each-user', tools: ['mail__send'], max: 1, per: '1h', by: 'user', then: 'four_eyes_required' },
      { name: 'wires', tools: ['mail__wire'], max: 1, per: '1h' },
    ],
  });
  const inTurn = async (tool) => {
    const replies = [];
    for (const agent of ['ada', 'bob', 'nightly', 'ada']) replies.push(await acme.client(agent).call(tool, {}));
    return replies;
  };

  expect((await inTurn('mail__read')).map(outcomeOf)).toEqual(['success', 'success', 'success', 'RATE_LIMITED']);
  const sent = await inTurn('mail__send');
  expect(sent.map(outcomeOf)).toEqual(['success', 'APPROVAL_REQUIRED', 'success', 'APPROVAL_REQUIRED']);
  expect(textOf(sent[1])).toMatch(/each-user.*four_eyes_required/);
  expect(outcomeOf(await acme.client().call('mail__wire', {}))).toBe('APPROVAL_REQUIRED');
  expect((await acme.tenant.api.budgets.list().toArray()).map(({ holder }) => holder)).toEqual([
    'agent:ada',
    'agent:bob',
    'agent:nightly',
    'agent:nightly',
    expect.stringMatching(/^user:usr_/),
    null,
  ]);
});

test('a call that may have run stays charged, and one that did not is given back', async () => {
  await using mail = await startUpstream({
    transport: 'modern-http',
    tools: { send: { run: (_, call) => call.drop() } },
  });
  await using acme = await deploy({ servers: { mail }, budgets: [recipients] });
  const send = async (count) => refusalOf(await acme.client().call('mail__send', { to: addresses(count) }));

  expect(await send(3)).toMatchObject({ code: 'UPSTREAM_UNAVAILABLE', mayHaveRun: true });
  await mail.stop();
  expect(await send(5)).toMatchObject({ code: 'UPSTREAM_UNAVAILABLE', mayHaveRun: false });
  expect(await usage(acme)).toEqual([3]);
});

test("answering a server's question costs nothing more, but answering it again does", async () => {
  const question = { message: 'Send?', requestedSchema: { type: 'object', properties: {} } };
  const send = { run: async (_, call) => (await call.ask('elicitation/create', question)).action };
  await using mail = await startUpstream({ transport: 'modern-http', tools: { send } });
  await using acme = await deploy({ servers: { mail }, budgets: [recipients] });
  const ada = acme.client('ada', { era: 'modern', capabilities: { elicitation: {} } });
  const call = { name: 'mail__send', arguments: { to: addresses(7) } };

  const { requestState, inputRequests } = (await ada.request('tools/call', call)).result;
  const inputResponses = { [Object.keys(inputRequests)[0]]: { action: 'accept', content: {} } };
  const answer = () => ada.request('tools/call', { ...call, requestState, inputResponses });

  expect(textOf(await answer())).toBe('accept');
  expect(await usage(acme)).toEqual([7]);
  await answer();
  expect(await usage(acme)).toEqual([14]);
});

test('without an answer from the control plane a budgeted call is refused and not charged, and others go on', async () => {
  await using mail = await startUpstream({ tools });
  await using link = await startLink();
  await using acme = await deploy({ servers: { mail }, budgets: [recipients] }, { link });
  const ada = await acme.connect();
  const send = async () => outcomeOf(await ada.call('mail__send', { to: addresses(1) }));
  let toLose = 0;
  link.rewrite = (path, body) => {
    if (path.endsWith('/budgets') && toLose-- > 0) throw new Error('lost');
    return body;
  };

  toLose = 1;
  expect(await send()).toBe('success');
  toLose = 2;
  expect(await send()).toBe('CONTROL_PLANE_UNAVAILABLE');
  await expect.poll(() => usage(acme)).toEqual([1]);

  await link.stop();
  expect(await send()).toBe('CONTROL_PLANE_UNAVAILABLE');
  expect(outcomeOf(await ada.call('mail__read', {}))).toBe('success');
  await link.start();
  expect(await send()).toBe('success');
  expect(await usage(acme)).toEqual([2]);
  expect(mail.calls).toHaveLength(3);
});
