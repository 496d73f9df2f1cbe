import { Alert, Group, NativeSelect, Text, TextInput } from '@mantine/core';
import type { Lock } from '@toolgate/sdk';
import useSWR from 'swr';
import { api } from '../api.ts';
import { Exact } from '../approvals/arguments/exact.tsx';
import { moment } from '../approvals/words.ts';
import { fewOf } from '../parts/cells.tsx';
import { durations, optionsOf } from '../parts/choices.ts';
import { ActionButton } from '../parts/task.tsx';

const parts = ['agent', 'user', 'client', 'server'] as const;
export type Target = Partial<Record<(typeof parts)[number], string | null>>;
type Field = (name: string) => string | undefined;

export const targetOf = (lock: Target): string =>
  parts.flatMap((part) => (lock[part] ? `${part} ${lock[part]}` : [])).join(' with ') || 'the whole tenant';

/** Undefined when the change holds everywhere, and nothing else stands in its way. */
function caveatsOf(pendingGateways: string[], stillLocked: Lock[] = []) {
  if (pendingGateways.length + stillLocked.length === 0) return undefined;
  return (
    <Alert color="yellow" title="Done, but note">
      {pendingGateways.length > 0 &&
        `These gateways have not confirmed it, and take it when they are back: ${fewOf(pendingGateways)}. `}
      {stillLocked.length > 0 &&
        `Calls are still stopped by the lock on ${stillLocked.map(targetOf).join(', and on ')}.`}
    </Alert>
  );
}

export async function lock(target: Target & { all?: boolean }, field: Field) {
  const { pendingGateways } = await api.locks.lock({ ...target, reason: field('reason'), expiresIn: field('for') });
  return caveatsOf(pendingGateways);
}

export const LockTerms = () => (
  <>
    <TextInput name="reason" label="Reason" description="Agents never see it." autoComplete="off" />
    <NativeSelect name="for" label="For how long" data={optionsOf({ '': 'Until it is lifted', ...durations })} />
  </>
);

export const LockButton = ({ on, name = targetOf(on) }: { on: Target; name?: string }) => (
  <ActionButton label="Lock" title={`Lock ${name}`} needs="lock:write" danger run={(field) => lock(on, field)}>
    <Text size="sm">Its calls stop at once, also those that are running. Nothing is deleted.</Text>
    <LockTerms />
  </ActionButton>
);

export function UnlockButton(held: Lock) {
  const { agent, client, server } = held;
  const user = held.userId ?? held.user;
  async function unlock() {
    const { pendingGateways, coveredBy } = await api.locks.unlock({
      agent,
      user,
      client,
      server,
      all: !(agent ?? user ?? client ?? server),
    });
    return caveatsOf(pendingGateways, coveredBy);
  }
  return (
    <ActionButton label="Unlock" title={`Unlock ${targetOf(held)}`} needs="lock:write" small run={unlock}>
      <Text size="sm">The calls that this lock stops can run again at once.</Text>
    </ActionButton>
  );
}

/** The locks that name this agent, person or server. */
export function LockNotice({ on }: { on: Parameters<typeof api.locks.list>[0] }) {
  return useSWR(['locks', on], () => api.locks.list(on).toArray()).data?.map((each) => (
    <Alert
      key={each.id}
      color="red"
      title={`${each.confirm ? 'Each call needs confirmation' : 'Locked'}: ${targetOf(each)}`}
    >
      <Group justify="space-between" gap="xs">
        <span>
          Since {moment(each.createdAt)}
          {each.until && `, until ${moment(each.until)}`}. <Exact text={each.reason ?? ''} />
        </span>
        <UnlockButton {...each} />
      </Group>
    </Alert>
  ));
}
