import { Button, Text, Textarea } from '@mantine/core';
import type { Alert } from '@toolgate/sdk';
import type { ReactNode } from 'react';
import useSWR from 'swr';
import { Choice } from '../activity/choice.tsx';
import { isStandIn } from '../activity/person.tsx';
import { api } from '../api.ts';
import { Loaded, Problem } from '../parts/feedback.tsx';
import { ActionButton } from '../parts/task.tsx';
import { useAction } from '../parts/use-action.ts';
import { useMe } from '../shell/session.tsx';
import { reloadLive } from './live.ts';

const NOBODY = 'nobody';

async function candidates() {
  const found = await Promise.all(['admin', 'analyst'].map((role) => api.users.search(role).toArray()));
  return found.flat();
}

function Assignee() {
  const { user } = useMe();
  return (
    <Loaded query={useSWR('assignable', candidates)}>
      {(users) => {
        const others = users
          .filter(({ id, status }) => id !== user.id && status === 'active')
          .filter(({ roles }) => roles.includes('admin') || roles.includes('analyst'))
          .map(({ id, email }) => [id, isStandIn(email) ? id : email] as const);
        return (
          <Choice
            name="user"
            label="To"
            options={{ [user.id]: 'You', ...Object.fromEntries(others), [NOBODY]: 'Nobody' }}
          />
        );
      }}
    </Loaded>
  );
}

interface Step {
  name: string;
  effect: string;
  fields?: ReactNode;
  take: (id: string, noted: { note?: string }, field: (name: string) => string | undefined) => Promise<unknown>;
}

const steps: Step[] = [
  {
    name: 'Assign',
    effect: 'Hands the alert to an analyst or admin.',
    fields: <Assignee />,
    take: (id, noted, field) =>
      api.alerts.assign(id, { ...noted, ...(field('user') === NOBODY ? { nobody: true } : { user: field('user') }) }),
  },
  {
    name: 'Resolve',
    effect: 'Closes the alert. More of the same raises a new one, and a lock stays until it is released.',
    take: api.alerts.resolve,
  },
  {
    name: 'This was expected',
    effect: 'Closes the alert, and teaches the baseline that this is normal. Use it for a habit, such as a new job.',
    take: api.alerts.markExpected,
  },
  {
    name: 'Suppress',
    effect:
      'Closes the alert, and silences its detectors about its subject. Use it for a one-off, such as a migration.',
    fields: (
      <Choice
        name="length"
        label="For"
        options={{ '1h': 'An hour', '12h': '12 hours', '7d': 'A week', '30d': '30 days' }}
      />
    ),
    take: (id, noted, field) => api.alerts.suppress(id, field('length')!, noted),
  },
];

export function Triage({ id, status }: Alert) {
  const acknowledge = useAction(() => api.alerts.acknowledge(id).then(reloadLive));
  return (
    <>
      {status === 'open' && (
        <Button size="xs" loading={acknowledge.busy} onClick={() => acknowledge.run()}>
          Acknowledge
        </Button>
      )}
      {steps.map(({ name, effect, fields, take }) => (
        <ActionButton
          key={name}
          label={name}
          title={name}
          small
          needs="alert:write"
          run={(field) => take(id, { note: field('note') }, field)}
        >
          <Text size="sm">{effect}</Text>
          {fields}
          <Textarea name="note" label="Note" description="Optional. It stays in the alert’s history." />
        </ActionButton>
      ))}
      <Problem error={acknowledge.error} />
    </>
  );
}
