import { Group, NativeSelect, Stack } from '@mantine/core';
import type { User } from '@toolgate/sdk';
import useSWR from 'swr';
import { useParams } from 'wouter';
import { Access } from '../agents/access.tsx';
import { Keys } from '../agents/keys.tsx';
import { api } from '../api.ts';
import { Exact } from '../approvals/arguments/exact.tsx';
import { RemoveButton } from '../config/buttons.tsx';
import { settingsAt } from '../config/document.ts';
import { itemOf, useConfig } from '../config/place.ts';
import { LockButton, LockNotice } from '../locks/locking.tsx';
import { Facts, Words } from '../parts/cells.tsx';
import { day } from '../parts/day.ts';
import { Empty, Loaded } from '../parts/feedback.tsx';
import { PageHeader } from '../parts/page-header.tsx';
import { useFilter } from '../parts/search.tsx';
import { Views } from '../parts/views.tsx';
import { EditUser, NewLink, signsInBy, SwitchAccess, UserStatus } from '../users/actions.tsx';
import { PersonalData } from '../users/personal-data.tsx';

const views = { access: { label: 'What agents can do for them' }, keys: { label: 'Personal keys' } };

function ThroughAgent({ id, name }: User) {
  const [chosen, choose] = useFilter('agent');
  const all = settingsAt(useConfig(['agents']).data?.document, 'agents') ?? {};
  const agents = Object.keys(all).filter((each) => {
    const { user, users } = settingsAt(all, each)!;
    return users || (name && user === name);
  });
  const agent = chosen || agents[0];
  if (!agent) return <Empty title="No agent acts for them">An agent’s settings say for whom it acts.</Empty>;
  return (
    <>
      <NativeSelect
        label="Agent"
        maw={320}
        data={agents}
        value={agent}
        onChange={(event) => choose(event.currentTarget.value)}
      />
      <Access agent={agent} user={id} />
    </>
  );
}

function Details(user: User) {
  const { id, name, roles, groups, within, createdAt } = user;
  return (
    <>
      <LockNotice on={{ userId: id }} />
      <Facts
        of={{
          Name: name,
          Roles: roles.join(', ') || 'None',
          Groups: groups.length > 0 && <Words words={groups} />,
          'Confined to': within && <Words words={within} none="Nothing is in reach" />,
          'Signs in by': signsInBy(user),
          Added: day(createdAt),
          'Id in the log': id,
        }}
      />
      <Group gap="xs">
        <PersonalData {...user} />
      </Group>
      <Views views={views}>
        {(view) => (
          <Stack gap="xs">{view === 'keys' ? <Keys of={{ userId: id }} /> : <ThroughAgent {...user} />}</Stack>
        )}
      </Views>
    </>
  );
}

const Actions = (user: User) => (
  <>
    <EditUser {...user} />
    <NewLink {...user} />
    <LockButton on={{ user: user.id }} name={user.email} />
    <SwitchAccess {...user} />
    {user.name && (
      <RemoveButton title={`Remove ${user.email}`} place={itemOf('users', user.name)} leaveFor="/users">
        They leave the config, and their personal keys are revoked for good.
      </RemoveButton>
    )}
  </>
);

export function UserPage() {
  const { id } = useParams<{ id: string }>();
  const query = useSWR(['user', id], () => api.users.get(id));
  const user = query.data;
  return (
    <>
      <PageHeader
        title={<Exact text={user?.email ?? 'User'} />}
        back={{ href: '/users', label: 'Users' }}
        tags={user && <UserStatus {...user} />}
        actions={user && !user.removedAt && <Actions {...user} />}
      />
      <Loaded query={query}>
        {(found) => (found ? <Details {...found} /> : <Empty title="There is no such person" />)}
      </Loaded>
    </>
  );
}
