import { type Config, shortens } from '@toolgate/contracts';
import { type GraphQLField, getNamedType } from 'graphql';
import { isDeepStrictEqual } from 'node:util';
import type { ConfigUpdate } from '../../modules/config/config.types.ts';
import type { Invitation } from '../../modules/sign-in/invitation.types.ts';

/** What a tenant looks like, as far as the guard cares. */
export interface Standing {
  config: Config;
  /** The id and address of each admin who is not disabled. */
  admins: Set<string>;
}

/** A change that has been made, and not yet committed. */
export interface Effect {
  before: Standing;
  after: Standing;
  result: Partial<ConfigUpdate & Invitation>;
}

/** These are sensitive whatever they are given. Each text finishes "To …". */
const always: Record<string, string> = {
  createAgentKey: 'make a key',
  createPersonalKey: 'make a key',
  rotateKey: 'rotate a key',
  rotateSigningKey: 'rotate the signing key',
  createClientSecret: 'make a client secret',
  createEnrollmentToken: 'make an enrolment token',
  auditExport: 'export the audit log',
  personExport: "export a person's data",
  revealPerson: 'reveal a person',
  erasePerson: 'erase a person',
  tenantExport: 'export the tenant',
  deleteOwnTenant: 'delete the tenant',
  startAuditExport: 'export the audit log',
  liftLegalHold: 'lift a legal hold',
  acceptRecovery: 'publish a restored state',
  reopenBudgets: 'reopen budgets',
  addTotp: 'add an authenticator app',
  addPasskey: 'add a passkey',
  createRecoveryCodes: 'make recovery codes',
  removeStepUpCredential: 'remove a step-up method',
  resetStepUp: "remove someone's step-up methods",
};

/** These take several transactions or record that they were read, so they cannot run first and be undone. */
export const judgedFirst = ['deleteOwnTenant', 'erasePerson', 'personExport', 'tenantExport'];

/** These, and every edit of the config, are judged by what they turn out to do. So the route makes no difference. */
const watched = ['inviteUser', 'enableUser'];

const changes =
  (key: keyof Config) =>
  ({ before, after }: Effect) =>
    !isDeepStrictEqual(before.config[key], after.config[key]);

const addressOf = ({ users }: Config, name: string) =>
  Object.hasOwn(users, name) ? users[name]!.email.toLowerCase() : undefined;

const effects: Record<string, (effect: Effect) => unknown> = {
  'grant admin rights': ({ before, after }) => [...after.admins].some((admin) => !before.admins.has(admin)),
  'change `identity`': changes('identity'),
  'change `privacy`': changes('privacy'),
  'change `stepUp`': changes('stepUp'),
  'shorten `retention`': ({ before, after }) => shortens(before.config.retention, after.config.retention),
  'delete a user or change their address': ({ before, after }) =>
    Object.keys(before.config.users).some((name) => addressOf(before.config, name) !== addressOf(after.config, name)),
  "make a new agent's key": ({ result }) => result.agentKeys?.length,
  // Whoever holds the link can become that person.
  "set an admin's password, or reset anyone's": ({ result: { user } }) =>
    user && (user.role === 'admin' || user.hasPassword),
};

export const sensitiveEffectOf = (effect: Effect): string | undefined =>
  Object.keys(effects).find((deed) => effects[deed]!(effect));

/** `deed` is missing where the effect decides. Undefined for a field that is never sensitive. */
export function guardOf({ name, type }: GraphQLField<unknown, unknown>): { deed?: string } | undefined {
  if (Object.hasOwn(always, name)) return { deed: always[name] };
  return watched.includes(name) || getNamedType(type).name === 'ConfigUpdateResult' ? {} : undefined;
}
