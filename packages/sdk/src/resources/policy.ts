import {
  Abilities,
  ExplainCaller,
  ExplainPolicy,
  type ExplainPolicyQueryVariables,
  ReplayPolicy,
  TestPolicy,
} from '../generated/operations.ts';
import { Listing } from '../listing.ts';
import { PAGE_SIZE, type Transport } from '../transport.ts';

export type PolicyQuestion = Omit<ExplainPolicyQueryVariables, 'args'> & {
  /** An object, or its JSON text where numbers must stay exact. */
  args?: Record<string, unknown> | string;
};

type Caller = Pick<PolicyQuestion, 'agent' | 'user'>;

/** A `draft` is the text of a toolgate.yaml. Nothing here changes anything. */
export const policy = (api: Transport) => ({
  /** Why a caller can or cannot make a call. Without a tool, everything that it can do. */
  async explain({ args, ...question }: PolicyQuestion) {
    const text = typeof args === 'object' ? JSON.stringify(args) : args;
    return (await api.request(ExplainPolicy, { ...question, args: text })).explainPolicy;
  },
  /** Whether the agent can act for this person, or by its key, at all. */
  explainCaller: async (caller: Caller) => (await api.request(ExplainCaller, caller)).explainPolicy,
  /** What it can do, by name. */
  abilities: (filter: Caller & { search?: string }) =>
    new Listing(async (after, most) => {
      const { explainPolicy } = await api.request(Abilities, { ...filter, first: Math.min(most, PAGE_SIZE), after });
      return explainPolicy.abilityPage;
    }),
  /** Takes the text of a file of cases. */
  test: async (source: string, options?: { draft?: string }) =>
    (await api.request(TestPolicy, { source, ...options })).testPolicy,
  /** Which recorded calls the draft would decide differently. Times are in ISO 8601. */
  replay: async (draft: string, options?: { since?: string; until?: string }) =>
    (await api.request(ReplayPolicy, { draft, ...options })).replayPolicy,
});
