import { z } from 'zod';
import { approvers, extend } from './approvals.ts';
import { clientTrusts, confirmations, duration, name, rateLimit, risks, roleNames, textList } from './values.ts';

export const within = z
  .array(z.string().regex(/^[^:]+:.+$/, 'Write a kind and an id, such as project:123 or "contact:*"'))
  .describe('Confines the caller to these objects.');

export const role = z.strictObject({
  maxRisk: z.enum(risks).exclude(['forbidden']).optional().describe('The highest risk that this role may call.'),
  scopes: textList.optional().describe('Caps the scopes of everyone in this role.'),
  resources: textList.optional().describe('Caps their resource scopes.'),
});

export const user = z.strictObject({
  email: z
    .email('Write a mail address, such as dana@example.com')
    .describe('Their mail address, with which they sign in.'),
  role: z
    .enum(roleNames)
    .default('employee')
    .describe('Caps what agents may do for them, and sets what they may do in the console.'),
  groups: textList.default([]).describe("What group:NAME matches, in an agent's users and among approvers."),
  within: within.optional(),
});

export const agent = z
  .strictObject({
    user: name.optional().describe('The agent has a key and acts for this user.'),
    users: textList
      .optional()
      .describe('The agent acts for whichever of these signs in: names, addresses, group:NAME, role:NAME or "*".'),
    role: z.enum(roleNames).optional().describe('`employee` for an agent without a user.'),
    scopes: textList.default([]).describe('Granted tool scopes. `*` matches any text.'),
    resources: textList.default([]).describe('Granted resource scopes.'),
    within: within.optional(),
    rateLimit: rateLimit.prefault({ calls: 300, per: '1m' }).describe('For each tool and user.'),
    discovery: z
      .enum(['list', 'search'])
      .optional()
      .describe('`search` lists only a tool to find tools and one to call them.'),
  })
  .refine((value) => !(value.user && value.users), { path: ['users'], error: 'Give either user or users' });
export type AgentConfig = z.output<typeof agent>;

export const client = z.strictObject({
  id: z
    .string()
    .min(1)
    .max(2048)
    .optional()
    .describe('Its OAuth client_id, such as the URL of its metadata. The key by default.'),
  trust: z.enum(clientTrusts).default('standard').describe('Caps risk at low, medium, high or critical.'),
  scopes: textList.optional().describe('Caps the scopes of every call through this client.'),
  redirectUris: z.array(z.url()).optional().describe('Registers it for signing people in.'),
  agent: name.optional().describe('Lets it act as this agent by client credentials.'),
});
export type ClientConfig = z.output<typeof client>;

const consequence = z.enum(['deny', ...confirmations]).exclude(['no_confirmation_required']);
const mode = z.enum(['enforce', 'observe']).default('enforce').describe('`observe` records it and stops nothing.');
const toolPatterns = textList.min(1).describe('Names such as tickets__refund, or `*` patterns.');

export const rule = z.strictObject({
  name: z.string().min(1).max(128).describe('Names it in refusals and audit events.'),
  tools: toolPatterns.default(['*']),
  when: z
    .union([z.string().min(1), z.boolean().transform(String)])
    .describe('CEL over args, user, agent, client, tool and now.'),
  // oxlint-disable-next-line unicorn/no-thenable -- the key's name in toolgate.yaml
  then: consequence.describe('Refuses a call that matches, or says who must agree to it.'),
  mode,
  approvers,
  extend,
});
export type RuleConfig = z.output<typeof rule>;

export const budget = z.strictObject({
  name: z
    .string()
    .min(1)
    .max(128)
    .refine((text) => !/[\p{Cc}\p{Cs}]/u.test(text), 'Leave out control characters')
    .describe('Names it in refusals and audit events.'),
  tools: toolPatterns,
  sum: z.string().min(1).default('1').describe('CEL, as in a rule: what one call spends.'),
  max: z.number().positive().describe('The most that may be spent within the window.'),
  per: duration.describe('A sliding window.'),
  by: z.enum(['tenant', 'agent', 'user']).default('tenant').describe('Who shares one budget.'),
  // oxlint-disable-next-line unicorn/no-thenable -- the key's name in toolgate.yaml
  then: consequence.default('deny').describe('Refuses a call that would spend more, or says who must agree to it.'),
  approvers,
});
export type BudgetConfig = z.output<typeof budget>;
