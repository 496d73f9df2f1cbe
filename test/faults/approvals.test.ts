import {
  deploy,
  Dice,
  inLanes,
  open,
  outcomeOf,
  RawClient,
  refusalOf,
  soakSize,
  startControlPlane,
  startGateway,
  startLink,
  startUpstream,
  tireless,
  until,
} from '@toolgate/testkit';
import { afterAll, beforeAll, expect, test } from 'vitest';

let mail, link, acme;

beforeAll(async () => {
  [mail, link] = [await startUpstream({ tools: { send: {}, read: {} } }), await startLink()];
  const tools = { send: { ...open, risk: 'high' }, read: open };
  acme = await deploy({ servers: { mail: mail.config({ tools }) }, approvals: { wait: '10m' } }, { link });
});
afterAll(() => Promise.all([acme, link, mail].map((part) => part?.[Symbol.asyncDispose]())));

const send = (to) => acme.client().call('mail__send', { to });
const sentTo = (to) => mail.calls.filter(({ params }) => params.arguments?.to === to).length;
const approve = async (to) => acme.tenant.api.approvals.approve(refusalOf(await send(to)).approvalId);

test('without the control plane, calls that need approval are refused and others go on', async () => {
  await approve('approved');
  await send('waiting');
  const waiting = send('waiting');
  await link.stop();

  const replies = [await waiting, await send('approved'), await send('new')];
  expect(new Set(replies.map(outcomeOf))).toEqual(new Set(['CONTROL_PLANE_UNAVAILABLE']));
  expect(outcomeOf(await acme.client().call('mail__read'))).toBe('success');

  await link.start();
  expect(outcomeOf(await send('approved'))).toBe('success');
  expect(['approved', 'waiting', 'new'].map(sentTo)).toEqual([1, 0, 0]);
});

test('a lost answer to the spend costs neither the call nor a second run', async () => {
  await approve('once');
  let lost = 0;
  link.rewrite = (path, body) => {
    if (path.endsWith('/approvals/spend') && lost++ === 0) throw new Error('lost');
    return body;
  };
  expect([outcomeOf(await send('once')), outcomeOf(await send('once'))]).toEqual(['success', 'APPROVAL_REQUIRED']);
  expect([lost, sentTo('once')]).toEqual([2, 1]);
});

test("only a grant that is signed for this very call releases it, not the link's word or an earlier grant", async () => {
  await approve('first');
  let earlier;
  link.rewrite = (path, body) =>
    path.endsWith('/approvals/spend') ? (earlier ??= body) : body.replace('"status":"pending"', '"status":"approved"');
  await send('first');

  expect(outcomeOf(await send('unapproved'))).toBe('CONTROL_PLANE_UNAVAILABLE');
  expect(['first', 'unapproved'].map(sentTo)).toEqual([1, 0]);
});

test.runIf(soakSize(0, 1))(
  'in random races of repeats, decisions and crashes, an approval releases one call',
  async () => {
    const dice = new Dice('approvals');
    await using plane = await startControlPlane();
    await using lossy = await startLink();
    const agents = Object.fromEntries(Array.from({ length: 40 }, (_, index) => [`agent-${index}`, tireless]));
    const servers = { mail: mail.config({ tools: { send: { ...open, risk: 'high' } } }) };
    await using busy = await deploy(
      { servers, agents, approvals: { wait: '300ms', maxOpen: 1000 } },
      { plane, link: lossy },
    );
    await using second = await startGateway({ token: await busy.tenant.enroll('second') });
    const { approvals } = busy.tenant.api;
    const gateways = [busy.gateway, second];
    lossy.rewrite = (path, body) => {
      if (path.includes('/approvals') && dice.oneIn(5)) throw new Error('Lost on the way back');
      return body;
    };
    async function call(agent, tool, args) {
      const access = { url: dice.pick(gateways).mcpUrl, key: busy.tenant.agentKeys[agent], era: 'modern' };
      await using client = new RawClient(access);
      return await client.call(tool, args).then(refusalOf, () => undefined);
    }
    const soon = (work) => dice.pause(400).then(work);
    const released = new Set();

    async function race(serial) {
      const [agent, stranger] = [serial, serial + 1].map((index) => `agent-${index % 40}`);
      const args = { to: `race-${serial}`, note: 'abcdef' };
      const approvalId = await until('a request', async () => (await call(agent, 'mail__send', args))?.approvalId);
      const repeat = () =>
        call(
          agent,
          ...dice.pick([
            ['mail__send', args],
            ['toolgate__resume', { approvalId }],
          ]),
        );
      const decisions = [() => approvals.approve(approvalId), () => approvals.deny(approvalId)];
      await Promise.allSettled([
        ...Array.from({ length: dice.between(2, 50) }, () => soon(repeat)),
        soon(() => call(agent, 'mail__send', { ...args, note: args.note.replace(dice.pick(args.note), '_') })),
        soon(() => call(stranger, 'mail__send', args)),
        soon(() => call(stranger, 'toolgate__resume', { approvalId })),
        ...[decisions[0], dice.pick(decisions)].map(soon),
      ]);
      await call(agent, 'mail__send', args);
      const { status } = await until('the request', () => approvals.get(approvalId).catch(() => undefined));
      if (status === 'used') released.add(JSON.stringify(args));
    }

    let racing = true;
    const races = inLanes(160, 4, race).finally(() => (racing = false));
    for (await dice.pause(5000); racing; await dice.pause(8000)) {
      const victim = dice.pick([plane, ...gateways]);
      await victim.stop('SIGKILL');
      await victim.start();
    }
    await races;

    const sent = mail.calls
      .map(({ params }) => JSON.stringify(params.arguments))
      .filter((args) => args?.includes('race-'));
    expect(sent.filter((args) => !released.delete(args))).toEqual([]);
    expect(sent.length).toBeGreaterThan(80);
    const events = await busy.audited(sent.length, ({ event }) => event === 'mcp.tool.executed');
    expect(new Set(events.map((event) => event.confirmationId)).size).toBe(events.length);
  },
);
