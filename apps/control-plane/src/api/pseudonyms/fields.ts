import type { Config } from '@toolgate/contracts';
import {
  type Aliases,
  HIDDEN,
  pathWithIds,
  standInAddress,
  withIds,
  withoutAddresses,
  withoutPeople,
} from '../../modules/config/mentions.ts';
import type { Principal } from '../context.ts';

/** What a reader of the log sees of a pseudonymous tenant. */
export interface Veil {
  readerId: string;
  /** They write the config, so they must see it as it is. */
  writesConfig: boolean;
  aliases(): Promise<Aliases>;
}

/** From the real value, which is not null, and the object that has it. */
type Cover = (value: never, source: never, veil: Veil) => unknown;

const ofOthers =
  (cover: (id: string) => unknown): Cover =>
  (value, { id }: { id: string }, { readerId }) =>
    id === readerId ? value : cover(id);

const freeText: Cover = async (text: string, _source, veil) => withoutPeople(text, await veil.aliases());

const inConfig =
  <Value, Source>(cover: (value: Value, aliases: Aliases, source: Source) => unknown): Cover =>
  async (value: Value, source: Source, veil) =>
    veil.writesConfig ? value : cover(value, await veil.aliases(), source);

const configValue = (...keys: string[]) => inConfig((value, aliases) => withIds(value, aliases, keys));
const configPath = inConfig<string, unknown>(pathWithIds);
const changedValue = inConfig((value, aliases, { path }: { path: string }) => {
  const shown = withIds(value, aliases, path.split('.'));
  // An earlier address is nobody's any more, and so has no id.
  return path.startsWith('users.') && path.endsWith('.email') ? HIDDEN : shown;
});
const nothing = () => null;

/** Every field that can tell who is behind an id, and what it shows instead. */
export const coveredFields: Record<string, Cover> = {
  'User.email': ofOthers(standInAddress),
  'User.name': ofOthers(nothing),
  'User.groups': ofOthers(() => []),
  'User.within': ofOthers(nothing),

  // Whoever is asked to approve must know for whom.
  'Approval.userEmail': (email, { mayApprove }: { mayApprove: boolean }) => (mayApprove ? email : null),
  'Approval.deniedByEmail': nothing,
  'Approval.reason': freeText,
  'ApprovalVote.email': nothing,
  'ApprovalDeciders.emails': () => [],
  'ApprovalDemand.approvers': configValue('approvers'),

  'LegalHold.reason': freeText,
  'ReportedAccess.within': (within, { actsFor }: { actsFor: string[] }) => (actsFor.length > 0 ? [HIDDEN] : within),

  'Consent.inputSummary': (summary: object) =>
    JSON.parse(JSON.stringify(summary), (_key, value: unknown) =>
      typeof value === 'string' ? withoutAddresses(value) : value,
    ) as object,

  'Alert.userEmail': nothing,
  'Alert.assigneeEmail': nothing,
  'AlertHistoryEntry.actorEmail': nothing,
  'AlertHistoryEntry.note': freeText,

  'Lock.user': nothing,
  'Lock.reason': freeText,
  'LocalLock.user': () => HIDDEN,
  'LocalLock.reason': freeText,

  'Config.document': inConfig((document: { users?: object }, aliases) => {
    const shown = withIds(document, aliases);
    const people = Object.entries(shown.users ?? {}).map(([id, entry]) => [
      id,
      { ...entry, email: standInAddress(id) },
    ]);
    return shown.users ? { ...shown, users: Object.fromEntries(people) as object } : shown;
  }),
  'ConfigVersion.authorName': (_name, { author }: { author: string }) => author,
  'ConfigChange.path': configPath,
  'ConfigDifference.path': configPath,
  'ConfigDifference.before': changedValue,
  'ConfigDifference.after': changedValue,
  'ConfigProblem.message': inConfig<string, unknown>(withoutPeople),
  'ConfigProblem.remedy': inConfig<string, unknown>(withoutPeople),
  'ConfigProblem.path': inConfig((path: unknown[], aliases) => path.map((key) => withoutPeople(String(key), aliases))),
  'Agent.user': configValue('user'),
  'Agent.users': configValue('users'),
  'Rule.approvers': configValue('approvers'),
  'Rule.when': configValue('when'),
  'Server.owner': configValue('owner'),

  'Failure.message': inConfig<string, unknown>(withoutPeople),
  'Failure.remedy': inConfig<string, unknown>(withoutPeople),
};

/** A search tells what a field holds, so it leaves out the fields of the config that are covered for this reader. */
export const seesPeopleIn = ({ privacy }: Config, { permissions }: Principal): boolean =>
  !privacy.pseudonymous || permissions.includes('config:write');

/** With these, rules of one's own can be run on a person, and could ask for their address. */
export const trialFields = ['explainPolicy', 'testPolicy', 'replayPolicy'];

/** The arguments that take a person's id, name or address. */
export const personArgs = ['user', 'assignee'];

/** These take a `user`, and log that themselves, with a reason. */
export const reasonedFields = ['revealPerson', 'erasePerson', 'personExport'];
