import {
  connectRaw,
  createTenant,
  deploy,
  PASSWORD,
  sharedControlPlane,
  startGateway,
  startUpstream,
  until,
} from '@toolgate/testkit';
import { expectShown, suiteBrowser } from '@toolgate/testkit/pages';
import { suiteOwner } from '@toolgate/testkit/vitest';
import { beforeAll, describe, expect, test } from 'vitest';

const suite = suiteOwner();
const { open, inspect } = suiteBrowser();

const click = (scope, name) => scope.getByRole('button', { name, exact: true }).click();
const dialogOf = (page, name) => page.getByRole('dialog', { name });

async function begin(page, button, title = button) {
  await click(page, button);
  return dialogOf(page, title);
}

async function stepUp(page) {
  const password = dialogOf(page, 'Confirm that it is you').locator('input[type=password]');
  await password.fill(PASSWORD);
  await password.press('Enter');
}

async function shownOnce(dialog, pattern) {
  const [secret] = pattern.exec(await dialog.getByText(pattern).innerText());
  await click(dialog, 'Done');
  return secret;
}

test('the checklist takes a new admin from nothing to a governed call', async () => {
  const crm = suite.own(await startUpstream({ tools: { find_contact: {}, delete_contact: {} } }));
  const tenant = await createTenant(sharedControlPlane());
  const page = await open(tenant.url, { cookie: (await tenant.signIn('admin@example.com')).cookie });
  await expectShown(page, '0 of 6 done');

  const server = await begin(page, 'Add a server');
  await server.getByLabel('Alias').fill('crm');
  await server.getByLabel('URL').fill(crm.url);
  await click(server, 'Save');

  const enrolment = await begin(page, 'Enrol a gateway');
  await enrolment.getByLabel('Name').fill('office');
  await click(enrolment, 'Make a token');
  await stepUp(page);
  const gateway = suite.own(await startGateway({ token: await shownOnce(enrolment, /tg_gateway_\S+/) }));

  await expectShown(page, 'crm__delete_contact');
  await inspect(page, 'checklist');
  await click(await begin(page, 'Accept 2 suggestions', 'Accept the suggestions'), 'Accept');

  const agent = await begin(page, 'Add an agent');
  const tools = await tenant.api.tools.list().toArray();
  await agent.getByLabel('Name').fill('helper');
  await agent
    .getByRole('combobox', { name: 'Scopes' })
    .fill(tools.find(({ ownName }) => ownName === 'find_contact').scopes[0]);
  await page.keyboard.press('Enter');
  await agent.getByLabel('Name').click();
  await click(agent, 'Save');
  await stepUp(page);
  await shownOnce(agent, /tg_agent_\S+/);

  await expectShown(page, '4 of 6 done', 'checklist-snippet');
  await expectShown(page, gateway.mcpUrl);
  const snippet = await page.getByText('"mcpServers"').locator('xpath=../..').innerText();
  const { url, headers } = JSON.parse(snippet).mcpServers.toolgate;
  await tenant.api.gateways.waitForSync();
  const client = suite.own(await connectRaw({ url, key: headers.Authorization.replace('Bearer ', '') }));
  expect(await client.toolNames()).toEqual(['crm__find_contact']);
  await client.call('crm__find_contact');

  await expectShown(page, '6 of 6 done', 'checklist-done');
  expect(crm.calls).toHaveLength(1);
});

describe('in a running tenant', () => {
  let acme, crm, cookie;
  const visit = (path) => open(acme.tenant.url + path, { cookie });

  beforeAll(async () => {
    const refund = { inputSchema: { type: 'object', properties: { amount: { type: 'number' } } } };
    crm = suite.own(
      await startUpstream({ tools: { find: { description: 'Finds.' }, note: { description: 'Notes.' }, refund } }),
    );
    acme = suite.own(await deploy({ servers: { crm } }));
    await until('the tools to be pinned', async () => (await acme.tenant.api.tools.list().toArray()).length === 3);
    ({ cookie } = await acme.tenant.signIn('admin@example.com'));
  });

  test('a changed tool is shown as text, and only the definition that was read is approved', async () => {
    const { tools } = acme.tenant.api;
    async function change(descriptions) {
      for (const [name, description] of Object.entries(descriptions)) crm.script.tools[name].description = description;
      await crm.notify('notifications/tools/list_changed');
      await until('the change to be reported', async () => {
        const changes = await tools.changes({ server: 'crm' });
        return changes.some(({ currentDefinition }) => JSON.parse(currentDefinition).description === descriptions.find);
      });
    }
    await change({ find: 'Finds <b>people</b>.', note: 'Notes.\u{e0068}\u{e0069}' });

    const page = await visit('/servers/crm');
    await page.getByRole('link', { name: 'Review the changes' }).click();
    for (const text of ['Finds <b>people</b>.', '<U+E0068><U+E0069>', 'Screening flagged'])
      await expectShown(page, text);
    await inspect(page, 'review');

    await change({ find: 'Finds companies.' });
    const stale = await begin(page, 'Approve crm__find');
    await click(stale, 'Approve');
    await expectShown(page, 'is no longer the one');
    await click(stale, 'Cancel');
    await expectShown(page, 'Finds companies.');

    await click(await begin(page, 'Approve all', 'Approve the changes'), 'Approve all');
    await expectShown(page, 'Approved 1 definition');
    expect(await tools.changes({ server: 'crm' })).toMatchObject([{ name: 'crm__note', flagged: true }]);
  });

  test('a rule is checked at its field and replayed, and a change made elsewhere is not overwritten', async () => {
    const { rules } = acme.tenant.api;
    await (await acme.connect()).call('crm__refund', { amount: 5 });
    await acme.audited(1);
    const page = await visit('/rules');
    const rule = await begin(page, 'Add a rule');
    await rule.getByLabel('Name').fill('not-ada');
    await rule.getByLabel('When').fill('agent.name ==');
    await click(rule, 'Preview');
    await rule.locator('textarea[aria-invalid=true]').waitFor();
    await rule.getByLabel('When').fill('agent.name == "ada"');
    await click(rule, 'Preview');
    await expectShown(page, '1 of 1 call would have been decided differently', 'rule-preview');
    expect(await rules.list().toArray()).toEqual([]);
    await click(rule, 'Save');

    const edit = await begin(page, 'Edit not-ada');
    await edit.getByLabel('When').fill('agent.name == "mine"');
    await click(edit, 'Preview');
    await expectShown(page, 'Had this been in force');
    // oxlint-disable-next-line unicorn/no-thenable -- a key of toolgate.yaml
    await rules.put('not-ada', { when: 'agent.name == "theirs"', then: 'deny' });
    await click(edit, 'Save');
    await expectShown(page, 'changed elsewhere meanwhile');
    await inspect(page, 'rule-conflict');
    expect(await rules.list().toArray()).toMatchObject([{ when: 'agent.name == "theirs"' }]);
  });
});
