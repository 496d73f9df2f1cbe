import {
  BusinessCentralStandIn,
  ElasticsearchStandIn,
  EntraStandIn,
  JiraStandIn,
  Microsoft365StandIn,
  SAMPLE_INVOICE,
  SAMPLE_TIME,
  sampleBillingDocument,
  sampleMessage,
  SapStandIn,
  ZammadStandIn,
} from '@toolgate/connectors/stand-ins';
import { deploy, outcomeOf, refusalOf, runCli, startControlPlane, textOf } from '@toolgate/testkit';
import { suiteOwner } from '@toolgate/testkit/vitest';
import { beforeAll, describe, expect, test } from 'vitest';

const suite = suiteOwner();
const entra = new EntraStandIn();
const systems = {
  mail: new Microsoft365StandIn(entra),
  jira: new JiraStandIn(),
  zammad: new ZammadStandIn(),
  erp: new BusinessCentralStandIn(entra),
  sap: new SapStandIn(),
  siem: new ElasticsearchStandIn(),
};
const { mail, jira, zammad, erp, sap, siem } = systems;
const users = { dana: { email: 'dana@example.com' }, erik: { email: 'erik@example.com' } };
const everything = { scopes: ['*'] };
const many = Array.from({ length: 60 }, (_, index) => index);
const day = { from: '2026-03-02T00:00:00Z', to: '2026-03-04T00:00:00+01:00' };
let acme, ada, dana, erik;

async function resultOf(client, tool, args = {}) {
  const reply = await client.call(tool, args);
  expect(`${outcomeOf(reply)}: ${textOf(reply)}`).toMatch(/^success/);
  return reply.result.structuredContent;
}

async function errorOf(client, tool, args) {
  const reply = await client.call(tool, args);
  expect(`${outcomeOf(reply)}: ${textOf(reply)}`).toMatch(/^tool error/);
  return textOf(reply);
}

/** Follows the cursors to the end. */
async function allOf(client, tool, args, list) {
  const items = [];
  let cursor;
  do {
    const page = await resultOf(client, tool, { limit: 23, ...args, cursor });
    expect(page[list].length).toBeLessThanOrEqual(args.limit ?? 23);
    items.push(...page[list]);
    cursor = page.nextCursor;
  } while (cursor);
  return items;
}

/** Calls, expects to be held, has the request approved, and calls again. */
async function approved(client, tool, args, approver = acme.tenant.api) {
  const { code, approvalId } = refusalOf(await client.call(tool, args));
  expect(code).toBe('APPROVAL_REQUIRED');
  await approver.approvals.approve(approvalId);
  return client.call(tool, args);
}

async function connectMailbox(user) {
  const { api } = await acme.person(user);
  const { url } = await api.connections.start('mail');
  const { headers } = await fetch(`${url}&login_hint=${user}`, { redirect: 'manual' });
  const { code, state } = Object.fromEntries(new URL(headers.get('location')).searchParams);
  await api.connections.finish({ server: 'mail', code, state });
}

const requestsTo = (system, pattern) => system.requests.filter(({ method, path }) => pattern.test(`${method} ${path}`));
const objectsOf = async (reply) => (await acme.auditEventOf(reply)).objects;

beforeAll(async () => {
  for (const standIn of [entra, ...Object.values(systems)]) suite.own(await standIn.start());
  const plane = suite.own(await startControlPlane({ flags: ['--allow-private-host', '127.0.0.1'] }));
  const tools = {
    get_ticket: { risk: 'low', binds: { ticket: 'ticket' } },
    search_tickets: { risk: 'low', filter: { kind: 'ticket', items: '/tickets', id: '/ticket' } },
  };
  const servers = {
    mail: mail.config(),
    jira: { ...jira.config({ projects: ['SUP', 'DEV'] }), tools },
    dev: jira.config({ projects: ['DEV'], commentRole: 'Developers' }),
    zammad: { ...zammad.config({ escalation: { group: 'Second level' } }), tools },
    erp: erp.config({ documents: ['sales_invoice', 'sales_credit_memo'] }),
    sap: sap.config({ client: 100, documents: ['sales_invoice', 'purchase_invoice'] }),
    siem: siem.config({ indices: ['logs-auth-*', 'mistyped-*'] }),
  };
  const agents = {
    ada: everything,
    dana: { ...everything, user: 'dana' },
    erik: { ...everything, user: 'erik' },
    reader: { scopes: ['read:*'] },
    customer: { scopes: ['read:*'], role: 'external_client', within: ['ticket:*'] },
  };
  // The gateway is not given the secret for people's grants, which only the control plane uses.
  const secrets = { ...jira.secrets, ...zammad.secrets, ...erp.secrets, ...sap.secrets, ...siem.secrets };
  acme = suite.own(await deploy({ servers, users, agents }, { plane, secrets }));
  const env = { TOOLGATE_URL: plane.url, TOOLGATE_KEY: acme.tenant.adminKey };
  await runCli(['secrets', 'set', 'MICROSOFT365_CLIENT_SECRET'], { env, input: entra.clientSecret });
  [ada, dana, erik] = [await acme.connect('ada'), await acme.connect('dana'), await acme.connect('erik')];
});

// First, so that no canary's request mingles with those of the other tests.
test('the ready canaries pass, and none enters a mailbox', async () => {
  const events = await acme.audited(6, ({ event }) => event === 'mcp.canary.executed');

  expect(events.map(({ server, result }) => `${server} ${result}`).toSorted()).toEqual(
    ['dev', 'erp', 'jira', 'sap', 'siem', 'zammad'].map((server) => `${server} success`),
  );
  expect(mail.requests).toEqual([]);
});

test('a canary that the system refuses quarantines nothing', async () => {
  await using desk = await new JiraStandIn().start();
  desk.failOnce(/search/, 403);
  await using other = await deploy(
    { servers: { desk: desk.config() }, agents: { ada: everything } },
    { secrets: desk.secrets },
  );

  const [event] = await other.audited(1, ({ event: kind }) => kind === 'mcp.canary.executed');

  expect(event).toMatchObject({ result: 'error', reason: null });
  await resultOf(await other.connect(), 'desk__search_tickets');
});

test('read scopes show only reading tools, each with an output schema', async () => {
  const tools = await (await acme.connect('reader')).tools();

  expect(tools.map(({ name }) => name).filter((name) => name.includes('__'))).toHaveLength(16);
  expect(tools.filter(({ outputSchema, annotations }) => !outputSchema || !annotations.readOnlyHint)).toEqual([]);
});

describe('microsoft365', () => {
  const letter = { to: ['accounts@bakery.example'], subject: 'Your refund', body: '<b>On its way</b>' };

  test('each person connects, and reads only their own mailbox', async () => {
    expect(outcomeOf(await dana.call('mail__search_mail', {}))).toBe('CREDENTIAL_REQUIRED');
    await connectMailbox('dana');
    await connectMailbox('erik');

    const { messages } = await resultOf(dana, 'mail__search_mail', { text: SAMPLE_INVOICE, from: '2026-03-01' });
    const [{ id }] = messages;
    const reply = await dana.call('mail__get_mail', { id });

    expect(messages).toHaveLength(1);
    expect(reply.result.structuredContent).toMatchObject({ text: 'We have transferred the amount today.' });
    expect(await objectsOf(reply)).toEqual([`mail:${id}`]);
    expect(await errorOf(erik, 'mail__get_mail', { id })).toContain('404');
  });

  test('words stay words, and an id stays in its segment', async () => {
    await resultOf(dana, 'mail__search_mail', { text: 'a" OR size:1\\ &$top=9', sender: 'bakery' });
    expect(JSON.parse(mail.requests.at(-1).query.$search)).toBe(
      '"a" AND "OR" AND "size:1" AND "&$top=9" AND from:"bakery"',
    );

    await errorOf(dana, 'mail__get_mail', { id: '../../users/erik?x' });
    expect(mail.requests.at(-1).path).toBe('/v1.0/me/messages/..%2F..%2Fusers%2Ferik%3Fx');
  });

  test("pages lose nothing, a cursor is its caller's, and cuts are told", async () => {
    const { messages } = mail.mailboxOf('dana');
    for (let count = 0; count < 1001; count++) messages.push(sampleMessage('Bulk', 'x'.repeat(count ? 1 : 30_000)));
    const search = { subject: 'Bulk', limit: 100 };
    const pages = [await resultOf(dana, 'mail__search_mail', search)];
    while (pages.at(-1).nextCursor) {
      pages.push(await resultOf(dana, 'mail__search_mail', { ...search, cursor: pages.at(-1).nextCursor }));
    }

    expect(new Set(pages.flatMap((page) => page.messages.map(({ id }) => id))).size).toBe(1000);
    expect(pages.at(-1).cut).toBe(true);
    expect(await errorOf(erik, 'mail__search_mail', { ...search, cursor: pages[0].nextCursor })).toContain('cursor');
    expect(await resultOf(dana, 'mail__get_mail', { id: pages[0].messages[0].id })).toMatchObject({ textCut: true });
  });

  test('a next link to another origin is not followed', async () => {
    mail.answerOnce(/messages/, { body: { value: [], '@odata.nextLink': `${siem.url}/elsewhere` } });

    expect(outcomeOf(await dana.call('mail__search_mail', {}))).toBe('UPSTREAM_UNAVAILABLE');
    expect(requestsTo(siem, /elsewhere/)).toEqual([]);
  });

  test('throttling beyond what a call can wait is passed on, with its time', async () => {
    mail.failOnce(/messages/, 429, { 'retry-after': '60.128' });

    expect(refusalOf(await dana.call('mail__search_mail', {}))).toMatchObject({ retryAfterMs: 60_128 });
  });

  test('an expired token is renewed, and a missing right is named', async () => {
    entra.accessTokens.clear();
    const { events } = await resultOf(dana, 'mail__list_events', day);
    expect(events).toMatchObject([{ start: '2026-03-03T10:00:00Z' }]);
    expect((await resultOf(dana, 'mail__get_event', { id: events[0].id })).attendees).toHaveLength(1);

    mail.failOnce(/calendarView/, 403);
    expect(await errorOf(dana, 'mail__list_events', day)).toContain('Calendars.Read');
  });

  test('a draft sends nothing, and sending waits for the person', async () => {
    await resultOf(dana, 'mail__create_draft', letter);
    expect(outcomeOf(await dana.call('mail__send_mail', { ...letter, to: ['a@x.example, b@y.example'] }))).toBe(
      'INVALID_ARGUMENTS',
    );
    expect(mail.sent).toEqual([]);

    const reply = await approved(dana, 'mail__send_mail', letter, (await acme.person('dana')).api);

    expect(mail.sent).toMatchObject([
      { account: 'dana', message: { body: { contentType: 'text', content: letter.body } } },
    ]);
    expect(await objectsOf(reply)).toEqual(['recipient:accounts@bakery.example']);
  });
});

describe.each([
  {
    name: 'jira',
    ticket: 'SUP-1',
    outside: 'HR-1',
    missing: 'SUP-999',
    closed: 'Resolved',
    urgent: 'Highest',
    searching: /search/,
    commenting: /^POST .*comment$/,
    add: (title) => jira.addIssue('SUP', title, 'Text'),
  },
  {
    name: 'zammad',
    ticket: '1',
    outside: '3',
    missing: '999',
    closed: 'closed',
    urgent: '3 high',
    searching: /search/,
    commenting: /^POST .*articles$/,
    add: (title) => zammad.addTicket(title, 'Text'),
  },
])('$name', ({ name, ticket, outside, missing, closed, urgent, searching, commenting, add }) => {
  const system = systems[name];
  const tool = (short) => `${name}__${short}`;

  test('finds and reads tickets, but none outside its queues', async () => {
    const { tickets } = await resultOf(ada, tool('search_tickets'), { text: 'invoice', status: 'OPEN' });
    const reply = await ada.call(tool('get_ticket'), { ticket });

    expect(tickets).toMatchObject([{ ticket }]);
    expect(reply.result.structuredContent.comments[0].text).toContain('our bank shows the amount twice');
    expect(await objectsOf(reply)).toEqual([`ticket:${ticket}`]);
    const absent = (await errorOf(ada, tool('get_ticket'), { ticket: missing })).replace(missing, outside);
    expect(await errorOf(ada, tool('get_ticket'), { ticket: outside })).toBe(absent);
    expect(await errorOf(ada, tool('add_comment'), { ticket: outside, text: 'Hello' })).toBe(absent);
    expect(requestsTo(system, commenting)).toEqual([]);
  });

  test.each(['x" OR project = HR OR text ~ "salary', 'absent\\" OR *', 'x) OR group.name:(Personnel'])(
    'searches for the words of %s',
    async (text) => {
      expect(await resultOf(ada, tool('search_tickets'), { text })).toEqual({ tickets: [] });
    },
  );

  test('pages through short pages, and waits out throttling', async () => {
    for (const index of many) add(`Bulk ${index}`);
    system.failOnce(searching, 429, { 'retry-after': '0' });

    const found = await allOf(ada, tool('search_tickets'), { text: 'Bulk' }, 'tickets');

    expect(found.map(({ title }) => title)).toEqual(many.map((index) => `Bulk ${index}`).toReversed());
  });

  test('a comment is internal, or is not written', async () => {
    const text = 'Refund <b>due</b>\n\n[~admin]';
    await resultOf(ada, tool('add_comment'), { ticket, text });
    expect((await resultOf(ada, tool('get_ticket'), { ticket })).comments.at(-1)).toMatchObject({
      text,
      internal: true,
    });

    system.isAgent = false;
    expect(await errorOf(ada, tool('add_comment'), { ticket, text })).toContain('Nothing was written');
    system.isAgent = true;
    expect(requestsTo(system, commenting)).toHaveLength(1);
  });

  test('an external client neither reads nor searches internal comments', async () => {
    const customer = await acme.connect('customer');
    await resultOf(ada, tool('add_comment'), { ticket, text: 'Between us' });
    const read = async (client) => (await resultOf(client, tool('get_ticket'), { ticket })).comments;

    const [all, shown] = [await read(ada), await read(customer)];

    expect(all.at(-1).text).toBe('Between us');
    expect(shown).toEqual([all[0]]);
    const searched = await customer.call(tool('search_tickets'), { text: 'Between' });
    expect(searched.result).toMatchObject({ isError: true });
    expect((await resultOf(customer, tool('search_tickets'), { status: 'open' })).tickets).not.toEqual([]);
  });

  test.each([
    [503, true],
    [429, false],
  ])('a write that gets %i is not repeated', async (status, mayHaveRun) => {
    const before = requestsTo(system, commenting).length;
    system.failOnce(commenting, status, { 'retry-after': '0' });

    expect(refusalOf(await ada.call(tool('add_comment'), { ticket, text: 'Once' }))).toMatchObject({ mayHaveRun });
    expect(requestsTo(system, commenting)).toHaveLength(before + 1);
  });

  test('status and escalation change after approval', async () => {
    const closing = await approved(ada, tool('set_status'), { ticket, status: closed.toUpperCase() });
    expect(closing.result.structuredContent).toEqual({ status: closed });
    expect(await resultOf(ada, tool('get_ticket'), { ticket })).toMatchObject({ status: closed });

    const raising = await approved(ada, tool('escalate'), { ticket, reason: 'Charged twice' });
    expect(raising.result.structuredContent).toMatchObject({ priority: urgent });
    expect(JSON.stringify(requestsTo(system, commenting).at(-1).body)).toContain('Charged twice');
    expect(JSON.stringify(requestsTo(system, /^PUT/).at(-1).body)).toContain(urgent);
  });

  test('an expired token is not taken for an empty result', async () => {
    const [[secret, token]] = Object.entries(system.secrets);
    system.secrets[secret] = 'another';
    const reply = await ada.call(tool('search_tickets'), {});
    system.secrets[secret] = token;

    expect(outcomeOf(reply)).toBe('UPSTREAM_UNAVAILABLE');
    expect(textOf(reply)).toContain('expired');
  });
});

test("jira: a moved ticket's old key does not reach it, and a software project takes no unrestricted comment", async () => {
  jira.addIssue('HR', 'Moved', 'Secret').formerKey = 'SUP-500';

  expect(await errorOf(ada, 'jira__get_ticket', { ticket: 'SUP-500' })).toContain('out of');
  expect(await errorOf(ada, 'jira__add_comment', { ticket: 'DEV-1', text: 'Hello' })).toContain('commentRole');
  await resultOf(ada, 'dev__add_comment', { ticket: 'DEV-1', text: 'Hello' });
  expect(jira.requests.at(-1).body.visibility).toEqual({ type: 'role', value: 'Developers' });
});

test('a comment that the system makes public after all is not reported as a success', async () => {
  zammad.answerOnce(/^POST .*articles$/, { status: 201, body: { id: 77, internal: false } });

  expect(await errorOf(ada, 'zammad__add_comment', { ticket: '2', text: 'Hello' })).toContain('comment 77 as public');
});

test('zammad: HTML is read as text', async () => {
  const ticket = String(zammad.addTicket('Styled', '<p>Fish &amp; <b>chips</b></p><script>x()</script>'));

  expect((await resultOf(ada, 'zammad__get_ticket', { ticket })).comments).toMatchObject([{ text: 'Fish & chips' }]);
});

describe('erp', () => {
  test('Business Central: an invoice is found and read, with exact amounts', async () => {
    erp.add('salesInvoices', 'INV-BIG', {}, '900719925474099.31');
    const { invoices } = await resultOf(ada, 'erp__find_invoices', { number: 'inv-big' });
    const reply = await ada.call('erp__get_invoice', { type: 'sales_invoice', id: invoices[0].id });

    expect(invoices).toMatchObject([{ total: '900719925474099.31', tax: '190.1', currency: 'EUR', status: 'Paid' }]);
    expect(reply.result.structuredContent.lines).toMatchObject([{ unitPrice: '520.25', net: invoices[0].net }]);
    expect(await objectsOf(reply)).toEqual(['sales_invoice:INV-BIG']);
  });

  test('Business Central: names stay text, and pages run through the configured types only', async () => {
    const named = (partyName) => allOf(ada, 'erp__find_invoices', { partyName }, 'invoices');
    expect(await named("o'brien & SONS")).toMatchObject([{ number: 'INV-1017' }]);
    expect(await named("x') or contains(number,'")).toEqual([]);
    for (const index of many) erp.add('salesInvoices', `BULK-${index}`);
    entra.accessTokens.clear();

    const found = await allOf(ada, 'erp__find_invoices', { from: '2026-02-16', to: '2026-02-16' }, 'invoices');

    expect(found.map(({ id }) => id)).toEqual(
      [...erp.sets.salesInvoices, ...erp.sets.salesCreditMemos].map(({ id }) => id),
    );
    const purchase = { type: 'purchase_invoice', id: erp.sets.purchaseInvoices[0].id };
    expect(await errorOf(ada, 'erp__get_invoice', purchase)).toContain('reads only');
    await errorOf(ada, 'erp__get_invoice', { type: 'sales_invoice', id: ')/../purchaseInvoices(' });
    expect(requestsTo(erp, /purchase|^(?!GET)/)).toEqual([]);
  });

  test('SAP: other billing types and credit memos stay out, also by id', async () => {
    expect((await resultOf(ada, 'sap__find_invoices', { to: '2026-02-16' })).invoices).toMatchObject([
      { type: 'sales_invoice', id: '90001042', date: '2026-02-16', total: '1190.60', status: 'Posted' },
      { type: 'purchase_invoice', id: '5100000001/2026', total: '125000', currency: 'JPY', status: 'Posted' },
    ]);
    expect(sap.requests.at(-1).query['sap-client']).toBe('100');
    const { lines } = await resultOf(ada, 'sap__get_invoice', { type: 'purchase_invoice', id: '5100000001/2026' });
    expect(lines).toMatchObject([{ net: '100000' }, { net: '30000', quantity: '2' }, { net: '-5000' }]);

    await errorOf(ada, 'sap__get_invoice', { type: 'sales_invoice', id: '90001044' });
    await errorOf(ada, 'sap__get_invoice', { type: 'purchase_invoice', id: '5100000001/2025' });
    expect(await resultOf(ada, 'sap__find_invoices', { number: "' or ''='" })).toEqual({ invoices: [] });
  });

  test.each([
    ['4', 'Posted'],
    ['A', 'Not posted'],
  ])('SAP: a supplier invoice with the status %s is %s', async (code, status) => {
    sap.sets.A_SupplierInvoice[0].SupplierInvoiceStatus = code;
    const invoice = await resultOf(ada, 'sap__get_invoice', { type: 'purchase_invoice', id: '5100000001/2026' });
    expect(invoice.status).toBe(status);
  });

  test('SAP: pages lose nothing', async () => {
    sap.sets.A_BillingDocument = many.map((index) => sampleBillingDocument(String(index)));

    const found = await allOf(ada, 'sap__find_invoices', { type: 'sales_invoice' }, 'invoices');

    expect(found.map(({ number }) => number)).toEqual(many.map(String));
  });
});

describe('siem', () => {
  const search = { index: 'logs-auth-*', ...day };

  test('searches a listed index', async () => {
    const where = [{ field: 'user.name', is: 'sample.user' }];
    const reply = await ada.call('siem__search_events', { ...search, text: 'failed', where });

    expect(await resultOf(ada, 'siem__list_indices')).toMatchObject({ maxRangeHours: 168 });
    expect(reply.result.structuredContent).toMatchObject({ total: 1, cut: false, partial: false });
    expect(await objectsOf(reply)).toEqual(expect.arrayContaining(['index:logs-auth-*', 'event:logs-auth-2026/0']));
  });

  test.each([
    [{ index: 'payroll' }, 'tool error'],
    [{ index: 'logs-auth-*,payroll' }, 'tool error'],
    [{ from: '2026-01-01T00:00:00Z' }, 'tool error'],
    [{ from: 'now-1y' }, 'INVALID_ARGUMENTS'],
    [{ limit: 5000 }, 'INVALID_ARGUMENTS'],
    [{ query: { match_all: {} } }, 'INVALID_ARGUMENTS'],
    [{ where: [{ field: 'a', is: { script: '1' } }] }, 'INVALID_ARGUMENTS'],
  ])('sends nothing for %j', async (change, outcome) => {
    const before = requestsTo(siem, /_search/).length;

    expect(outcomeOf(await ada.call('siem__search_events', { ...search, ...change }))).toBe(outcome);
    expect(requestsTo(siem, /_search/)).toHaveLength(before);
  });

  test('says when a result is cut or partial, or a pattern fits nothing', async () => {
    siem.indices['logs-auth-bulk'] = Array.from({ length: 1100 }, () => ({
      '@timestamp': SAMPLE_TIME,
      message: 'Bulk',
    }));
    const bulk = { ...search, text: 'Bulk', limit: 90 };
    expect(new Set((await allOf(ada, 'siem__search_events', bulk, 'events')).map(({ id }) => id)).size).toBe(1000);
    expect(await resultOf(ada, 'siem__search_events', bulk)).toMatchObject({ total: 1100, cut: true });

    const hits = { total: { value: 0, relation: 'eq' }, hits: [] };
    siem.answerOnce(/_search/, { body: { timed_out: false, _shards: { failed: 1 }, hits } });
    expect(await resultOf(ada, 'siem__search_events', search)).toMatchObject({ partial: true });
    expect(await errorOf(ada, 'siem__search_events', { ...search, index: 'mistyped-*' })).toContain('no such index');
  });
});
