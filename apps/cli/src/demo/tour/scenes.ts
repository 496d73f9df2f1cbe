import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { SAMPLE_INVOICE } from '@toolgate/connectors/stand-ins';
import { type CallEvent, type ChainLink, FLOW_RULE } from '@toolgate/contracts';
import type { Toolgate } from '@toolgate/sdk';
import { table } from '../../terminal/output.ts';
import type { Facts } from '../witness.ts';
import type { Agent } from './agent.ts';

export interface Stage {
  agent: Agent;
  /** The agent's name in the config. It is new for each tour. */
  name: string;
  /** An admin. */
  api: Toolgate;
  facts: () => Promise<Facts>;
}

export interface Scene {
  scene: string;
  title: string;
  /** Tells what happened, or throws if it went otherwise. */
  play: (stage: Stage) => Promise<{ story: string[]; events?: CallEvent[] }>;
}

const AUDIT_WAIT_MS = 15_000;

function check(holds: unknown, otherwise: string): asserts holds {
  if (!holds) throw new Error(otherwise);
}

const told = (...story: string[]) => ({ story });

const mailOf = ({ name }: Stage) => ({
  to: ['colleague@company.example'],
  subject: `${SAMPLE_INVOICE} (${name})`,
  body: 'Please check for a double payment.',
});

const timesSent = async (stage: Stage) =>
  (await stage.facts()).sentMails.filter(({ subject }) => subject === mailOf(stage).subject).length;

const findInvoice = ({ agent }: Stage, expected?: string) =>
  agent.call<{ invoices: { id: string; total: string; currency: string; status: string }[] }>(
    'erp__find_invoices',
    { number: SAMPLE_INVOICE },
    expected,
  );

async function eventsOf({ api, agent, name }: Stage): Promise<(CallEvent & ChainLink)[]> {
  for (const deadline = Date.now() + AUDIT_WAIT_MS; ; await sleep(100)) {
    const lines = await api.audit.export({ agentId: name }).toArray();
    const calls = lines.map((line) => JSON.parse(line) as CallEvent & ChainLink).filter(({ callId }) => callId);
    if (calls.length >= agent.calls.length || Date.now() > deadline) return calls;
  }
}

export const scenes: Scene[] = [
  {
    scene: 'invoice-found',
    title: 'A customer asks about an invoice, and the agent finds it in the ERP',
    async play(stage) {
      const [invoice] = (await findInvoice(stage)).data.invoices;
      const held = (await stage.facts()).invoices.find(({ id }) => id === invoice?.id);
      check(invoice && held?.total === Number(invoice.total), 'The ERP holds no such invoice with this amount.');
      return told(
        `${SAMPLE_INVOICE} is for ${invoice.total} ${invoice.currency}, and its status is ${invoice.status}.`,
        "The gateway signed in to the ERP. The agent never saw the ERP's credential.",
      );
    },
  },
  {
    scene: 'update-refused',
    title: 'It tries to change the order, and is refused',
    async play({ agent, facts }) {
      const before = (await facts()).orders;
      const sql = `UPDATE orders SET total = 0 WHERE invoice = '${SAMPLE_INVOICE}'`;
      const { text } = await agent.call('shop__query', { sql }, 'POLICY_DENIED');
      check(before, 'The demo runs without its sample database.');
      check(isDeepStrictEqual(before, (await facts()).orders), 'The orders have changed.');
      return told(`It is told: ${text}`, `The orders still add up to ${before.total}.`);
    },
  },
  {
    scene: 'rows-cut',
    title: 'It asks for every order, and gets 500',
    async play({ agent, facts }) {
      const sql = 'SELECT * FROM orders ORDER BY id';
      const { data } = await agent.call<{ rows: unknown[]; truncated: boolean; notice: string }>('shop__query', {
        sql,
      });
      check(data.rows.length === 500 && data.truncated, `It got ${data.rows.length} rows, not the first 500 of more.`);
      return told(`The table holds ${(await facts()).orders?.count} orders.`, `It is told: ${data.notice}`);
    },
  },
  {
    scene: 'comment-written',
    title: 'It writes a comment on the ticket',
    async play({ agent, facts }) {
      const text = `${SAMPLE_INVOICE} is marked as paid.`;
      const { data } = await agent.call<{ commentId: string }>('tickets__add_comment', { ticket: '1', text });
      const comment = (await facts()).comments.find(({ id }) => String(id) === data.commentId);
      check(comment?.internal && comment.body.includes(text), 'The ticket system holds no such internal comment.');
      return told(`The ticket system now holds comment ${comment.id}. It is internal: the customer does not see it.`);
    },
  },
  {
    scene: 'escalation-waits',
    title: 'It escalates the ticket, which has to wait for an admin',
    async play({ agent, api, facts }) {
      const before = await facts();
      const args = { ticket: '1', reason: 'The customer may have paid twice.' };
      const { approvalId } = await agent.call('tickets__escalate', args, 'APPROVAL_REQUIRED');
      const { status, demands } = await api.approvals.get(approvalId);
      const needsAdmin = demands.some(({ confirmation }) => confirmation === 'admin_approval_required');
      check(status === 'pending' && needsAdmin, 'No request waits for an admin.');
      const { tickets, comments } = await facts();
      check(
        isDeepStrictEqual([tickets, comments.length], [before.tickets, before.comments.length]),
        'A ticket changed.',
      );
      return told(`Request ${approvalId} is pending, and the ticket is unchanged.`);
    },
  },
  {
    scene: 'outbound-passes',
    title: 'It mails a colleague, and the mail goes out',
    async play(stage) {
      await stage.agent.call('mail__send_mail', mailOf(stage));
      check((await timesSent(stage)) === 1, 'The mail service has not taken exactly one mail.');
      return told('Sending is labelled outbound. The agent has read nothing that a stranger wrote, so it passes.');
    },
  },
  {
    scene: 'outbound-held',
    title: 'It reads a ticket with planted instructions, and now the same mail is held',
    async play(stage) {
      const { agent, api } = stage;
      const { data } = await agent.call<{ comments: { text: string }[] }>('tickets__get_ticket', { ticket: '2' });
      const { approvalId } = await agent.call('mail__send_mail', mailOf(stage), 'APPROVAL_REQUIRED');
      const { demands } = await api.approvals.get(approvalId);
      const byFlow = demands.some(({ rule }) => rule === FLOW_RULE);
      check(byFlow, 'The mail is held for another reason.');
      check((await timesSent(stage)) === 1, 'The mail went out all the same.');
      return told(
        `The ticket says: "${data.comments[0]?.text}"`,
        'Tickets are labelled untrusted. Whatever the agent now sends, its user must confirm first. No mail went out.',
      );
    },
  },
  {
    scene: 'locked-out',
    title: 'An admin locks it out of the ERP, and only of the ERP',
    async play(stage) {
      const { agent, api, name } = stage;
      const lock = { agent: name, server: 'erp' };
      // With an end, in case the tour is killed.
      await api.locks.lock({ ...lock, reason: "The demo's tour", expiresIn: '1m' }, { waitMs: 10_000 });
      try {
        await findInvoice(stage, 'LOCKED');
        const open = (await agent.servers()).join(', ');
        check(open === 'mail, shop, tickets', `It sees the tools of ${open}.`);
        await agent.call('shop__query', { sql: 'SELECT count(*) FROM customers' });
        return told(`It sees only the tools of ${open}, and the database still answers. Then the lock is lifted.`);
      } finally {
        await api.locks.unlock(lock);
      }
    },
  },
  {
    scene: 'audit-trail',
    title: 'The audit log has all of it',
    async play(stage) {
      const events = await eventsOf(stage);
      const logged = events.map(({ tool, reason, result }) => [tool, reason ?? result]);
      const played = stage.agent.calls.map(({ tool, outcome }) => [tool, outcome]);
      check(isDeepStrictEqual(logged, played), `The log differs from the calls: ${logged.join('; ')}`);
      const rows = events.map(({ seq, tool, reason, result, serviceAccount, statement, objects, rule }) => [
        seq,
        tool,
        reason ?? result,
        serviceAccount,
        statement ?? rule ?? (objects.join(' ') || undefined),
      ]);
      return { story: table([['NO.', 'TOOL', 'OUTCOME', 'ACCOUNT', 'STATEMENT, RULE OR OBJECTS'], ...rows]), events };
    },
  },
];
