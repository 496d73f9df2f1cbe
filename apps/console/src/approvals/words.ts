import { CONTAINMENT_RULE, FLOW_RULE } from '@toolgate/contracts/rule-names';
import { counted } from '@toolgate/contracts/wording';
import type { Approval } from '@toolgate/sdk';

export { counted };

export type Demand = Approval['demands'][number];

export const moment = (time: string): string =>
  new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' }).replace(/\s/g, '\u00a0');

const units = { day: 86_400_000, hour: 3_600_000, minute: 60_000, second: 1000, millisecond: 1 };

export function span(ms: number): string {
  const [unit, size] = Object.entries(units).find(([, each]) => ms % each === 0)!;
  return counted(ms / size, unit);
}

export const eitherOf = (names: string[]): string => new Intl.ListFormat('en', { type: 'disjunction' }).format(names);

export const methods: Record<Approval['votes'][number]['method'], string> = {
  api_key: 'with an API key',
  session: 'in the console',
  password: 'with their password',
  totp: 'with an authenticator app',
  recovery_code: 'with a recovery code',
  passkey: 'with a passkey',
  provider: 'with a fresh sign-in',
};

export function whoAsks({ rule, budget }: Demand): string {
  if (rule === null) return 'This tool always needs approval.';
  if (rule === FLOW_RULE) return `The agent has read untrusted content and would now send data out (rule ${rule}).`;
  if (rule === CONTAINMENT_RULE) return 'The agent has behaved unusually, so each of its calls needs confirmation.';
  return budget ? `The call would go past the budget “${rule}”.` : `The rule “${rule}” applies to this call.`;
}

export function whoMustAgree({ confirmation, approvers }: Demand, { userId, userEmail }: Approval): string {
  const user = userId && (userEmail ?? 'the agent’s user');
  const named = approvers && eitherOf(approvers.map((each) => (each === '*' ? 'anyone' : each)));
  const owner = named ?? user ?? 'a manager or admin';
  const notUser = user ? `, other than ${user}` : '';
  switch (confirmation) {
    case 'step_up_auth_required':
      return `${owner}, proving again who they are`;
    case 'admin_approval_required':
      return (named ?? 'an admin') + notUser;
    case 'four_eyes_required': {
      const usual = `a manager or admin${notUser}, and any other employee`;
      return `two people, each proving again who they are: ${named ? named + notUser : usual}`;
    }
    default:
      return owner;
  }
}
