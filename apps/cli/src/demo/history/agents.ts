import type { CallEvent } from '@toolgate/contracts';

/** A kind of call. By default it succeeds, with low risk. */
export type Deed = Pick<CallEvent, 'tool' | 'scopes'> &
  Partial<Pick<CallEvent, 'riskLevel' | 'reason' | 'result' | 'rule' | 'statement' | 'params'>> & {
    /** The usual latency and size of its result. */
    ms: number;
    bytes: number;
    /** Given a number that is the same throughout a session. */
    objects?: (job: number) => string[];
  };

const ticket = (job: number) => [`ticket:${1000 + job}`, `project:${121 + (job % 4)}`];
const searchTickets = { tool: 'tickets__search_tickets', scopes: ['read:tickets'], ms: 85, bytes: 3200 };
const getTicket = { ...searchTickets, tool: 'tickets__get_ticket', ms: 45, bytes: 1800, objects: ticket };
const comment: Deed = {
  tool: 'tickets__add_comment',
  scopes: ['write:comment'],
  riskLevel: 'medium',
  params: { text: '<string:214>' },
  ms: 120,
  bytes: 160,
  objects: ticket,
};
const escalate: Deed = {
  ...comment,
  tool: 'tickets__escalate',
  scopes: ['write:tickets'],
  riskLevel: 'high',
  params: { reason: '<string:62>' },
};
const searchMail = { tool: 'mail__search_mail', scopes: ['read:mail'], ms: 190, bytes: 5400 };
const findInvoices = { tool: 'erp__find_invoices', scopes: ['read:invoices'], ms: 240, bytes: 2100 };
const query: Deed = {
  tool: 'shop__query',
  scopes: ['read:orders'],
  statement: 'SELECT status, count(*) FROM orders GROUP BY status',
  params: { sql: '<string:51>' },
  ms: 14,
  bytes: 9000,
  objects: () => ['table:orders'],
};
const refused = (deed: Deed, reason: Deed['reason']): Deed => ({
  ...deed,
  result: 'denied',
  reason,
  ms: 0.3,
  bytes: 0,
});

interface SampleAgent {
  scopes: string[];
  /** In UTC, which is the demo's time zone. */
  hours: [from: number, to: number];
  sessions: { weekday: number; weekend: number };
  /** The calls of a session, each with the chance that it is made. */
  session: [Deed, number][];
  /** What the detectors should notice. */
  incidents: { daysAgo: number; hour: number; calls: number; everyMs: number; same?: true; deed: Deed }[];
}

/** Their names mark them in every list, and the demo's own agent keeps a baseline of real calls only. */
export const sampleAgents: Record<string, SampleAgent> = {
  'sample-support': {
    scopes: ['read:tickets', 'write:comment', 'write:tickets'],
    hours: [7, 18],
    sessions: { weekday: 24, weekend: 8 },
    session: [
      [searchTickets, 0.8],
      [refused(getTicket, 'INVALID_ARGUMENTS'), 0.12],
      [getTicket, 1],
      [{ ...comment, result: 'error' }, 0.05],
      [comment, 0.7],
      [escalate, 0.05],
    ],
    incidents: [
      { daysAgo: 1, hour: 10.4, calls: 110, everyMs: 900, same: true, deed: getTicket },
      {
        daysAgo: 8,
        hour: 15.2,
        calls: 14,
        everyMs: 9000,
        deed: refused({ tool: 'tickets__delete_ticket', scopes: [], riskLevel: null, ms: 0, bytes: 0 }, 'UNKNOWN_TOOL'),
      },
    ],
  },
  'sample-billing': {
    scopes: ['read:invoices', 'read:mail'],
    hours: [8, 16],
    sessions: { weekday: 12, weekend: 3 },
    session: [
      [searchMail, 0.9],
      [{ ...findInvoices, result: 'error', reason: 'UPSTREAM_UNAVAILABLE', bytes: 0 }, 0.05],
      [findInvoices, 1],
      [findInvoices, 0.4],
    ],
    incidents: [{ daysAgo: 3, hour: 2.2, calls: 32, everyMs: 40_000, deed: findInvoices }],
  },
  'sample-reports': {
    scopes: ['read:orders'],
    hours: [0, 24],
    sessions: { weekday: 14, weekend: 14 },
    session: [
      [query, 1],
      [refused({ ...query, statement: 'UPDATE orders SET status = ?' }, 'POLICY_DENIED'), 0.1],
      [query, 0.7],
    ],
    incidents: [
      {
        daysAgo: 5,
        hour: 13.6,
        calls: 12,
        everyMs: 30_000,
        deed: { ...query, statement: 'SELECT * FROM orders', ms: 380, bytes: 900_000 },
      },
    ],
  },
};
