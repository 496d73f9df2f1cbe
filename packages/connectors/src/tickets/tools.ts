import { z } from 'zod';
import type { Call } from '../kit/call.ts';
import { gather, pageInput, pageOutput } from '../kit/paging.ts';
import { sameName, searchText, wordsOf } from '../kit/text.ts';
import { instant } from '../kit/time.ts';
import { tool } from '../kit/tool.ts';
import { Declined } from '../kit/trouble.ts';
import { comment, type Desk, ticket } from './desk.ts';

const statusName = z.string().min(1).max(100);
const note = z.string().min(1).max(20_000);

/** `ticketId` is the form of an id in this system. */
export function ticketTools<Found, Position>(desk: Desk<Found, Position>, ticketId: z.ZodString) {
  const isInReach = (found: Found) => desk.queues?.some((queue) => sameName(queue, desk.describe(found).queue)) ?? true;

  // The queue is taken from the ticket itself: an id says nothing of where it has been moved.
  async function open(call: Call, id: string): Promise<Found> {
    const found = await desk.find(call, id);
    if (!found || !isInReach(found))
      throw new Declined(`Ticket ${id} does not exist, or is out of this server's reach.`);
    call.touch('ticket', desk.describe(found).ticket);
    return found;
  }

  async function addComment(call: Call, found: Found, text: string): Promise<string> {
    const { id, internal } = await desk.comment(call, found, text);
    call.touch('comment', id);
    if (internal) return id;
    throw new Declined(
      `The system saved comment ${id} as public, against its instructions. Have a person remove it now.`,
    );
  }

  return {
    search_tickets: tool({
      description: 'Searches support tickets, newest first. Without criteria, lists the latest.',
      input: z.strictObject({
        text: searchText.describe('Plain words that must all occur in the ticket. Operators have no effect.'),
        status: statusName.optional().describe('The name of a status, such as open.'),
        ...pageInput,
      }),
      output: z.object({ tickets: z.array(ticket), ...pageOutput }),
      async run(args, call) {
        // The system matches internal comments too, so each search would tell whether they hold a word.
        if (call.terms.isExternal && args.text !== undefined)
          throw new Declined('An external client cannot search by words. Leave out "text" to list the tickets.');
        const { items, nextCursor } = await gather(call, args, async (at?: Position) => {
          const page = await desk.search(call, wordsOf(args.text), args.status, at);
          return { ...page, items: page.items.filter(isInReach).map((found) => desk.describe(found)) };
        });
        call.touch('ticket', ...items.map((item) => item.ticket));
        return { tickets: items, nextCursor };
      },
    }),

    get_ticket: tool({
      description: 'Reads a support ticket and its conversation as plain text, beginning with the request itself.',
      input: z.strictObject({ ticket: ticketId, ...pageInput }),
      output: ticket.extend({ comments: z.array(comment), ...pageOutput }),
      async run(args, call) {
        const found = await open(call, args.ticket);
        const { items, nextCursor } = await gather(call, args, async (at?: number) => {
          const page = await desk.comments(call, found, at);
          return call.terms.isExternal ? { ...page, items: page.items.filter(({ internal }) => !internal) } : page;
        });
        return { ...desk.describe(found), comments: items, nextCursor };
      },
    }),

    add_comment: tool({
      description: 'Adds an internal comment to a support ticket. The customer does not see it.',
      input: z.strictObject({ ticket: ticketId, text: note.describe('Plain text.') }),
      output: z.object({ commentId: z.string() }),
      writes: true,
      async run(args, call) {
        const found = await open(call, args.ticket);
        await desk.checkInternal(call, found);
        return { commentId: await addComment(call, found, args.text) };
      },
    }),

    set_status: tool({
      description: 'Changes the status of a support ticket, such as to close it. The customer may be notified.',
      input: z.strictObject({
        ticket: ticketId,
        status: statusName.describe('The name of the new status.'),
        until: instant.optional().describe("When a pending status ends. Only Zammad's take it."),
      }),
      output: z.object({ status: z.string() }),
      writes: true,
      run: async (args, call) => ({
        status: await desk.setStatus(call, await open(call, args.ticket), args.status, args.until),
      }),
    }),

    escalate: tool({
      description: 'Escalates a support ticket: notes the reason in an internal comment, and raises its priority.',
      input: z.strictObject({ ticket: ticketId, reason: note }),
      output: z.object({ priority: z.string(), commentId: z.string() }),
      writes: true,
      async run(args, call) {
        const found = await open(call, args.ticket);
        await desk.checkInternal(call, found);
        // First, because the account may have no rights in the queue that the ticket moves to.
        const commentId = await addComment(call, found, `Escalation requested: ${args.reason}`);
        const priority = await desk.escalate(call, found).catch((error: unknown) => {
          if (!(error instanceof Declined)) throw error;
          throw new Declined(
            `The reason is noted in comment ${commentId}, but the ticket is unchanged. ${error.message}`,
          );
        });
        return { priority, commentId };
      },
    }),
  };
}
