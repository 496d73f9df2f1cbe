import { Button, Group, Stack, TextInput } from '@mantine/core';
import { useParams } from 'wouter';
import { Access } from '../agents/access.tsx';
import { ActsFor, type AgentSettings } from '../agents/acts-for.tsx';
import { EditAgent } from '../agents/editing.tsx';
import { Keys, NewKey } from '../agents/keys.tsx';
import { ClientSnippet } from '../agents/snippet.tsx';
import { RemoveButton } from '../config/buttons.tsx';
import { settingsAt } from '../config/document.ts';
import { itemOf, useConfig } from '../config/place.ts';
import { LockButton, LockNotice } from '../locks/locking.tsx';
import { Facts, Note, Words } from '../parts/cells.tsx';
import { Empty, Loaded } from '../parts/feedback.tsx';
import { PageHeader } from '../parts/page-header.tsx';
import { useFilter } from '../parts/search.tsx';
import { Views } from '../parts/views.tsx';

const views = { access: { label: 'What it can do' }, keys: { label: 'Keys' }, connect: { label: 'Connect' } };

function ForSomeone({ agent }: { agent: string }) {
  const [user, setUser] = useFilter('for');
  return (
    <>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          setUser((new FormData(event.currentTarget).get('user') as string).trim());
        }}
      >
        <Group gap="xs" align="flex-end">
          <TextInput name="user" label="For this person" placeholder="Their address or name" defaultValue={user} />
          <Button type="submit" variant="default">
            Show
          </Button>
        </Group>
      </form>
      {user ? (
        <Access agent={agent} user={user} />
      ) : (
        <Empty title="That depends on who signs in">Name someone above.</Empty>
      )}
    </>
  );
}

function Details({ name, agent }: { name: string; agent: AgentSettings }) {
  const { users, role, scopes, resources, within } = agent;
  const content = {
    access: users ? <ForSomeone agent={name} /> : <Access agent={name} />,
    keys: (
      <>
        <Group justify="space-between" gap="xs">
          <Note>
            {users ? 'People sign in to this agent, so it needs no key.' : 'A key is shown once, when it is made.'}
          </Note>
          {!users && <NewKey agent={name} />}
        </Group>
        <Keys of={{ agent: name }} />
      </>
    ),
    connect: <ClientSnippet agent={name} signsIn={Boolean(users)} />,
  };
  return (
    <>
      <LockNotice on={{ agents: [name] }} />
      <Facts
        of={{
          'Acts for': <ActsFor {...agent} />,
          Role: role,
          Scopes: <Words words={scopes} none="None" most={100} />,
          Resources: resources && <Words words={resources} none="None" />,
          'Confined to': within && <Words words={within} none="Nothing is in reach" />,
        }}
      />
      <Views views={views}>{(view) => <Stack gap="xs">{content[view]}</Stack>}</Views>
    </>
  );
}

export function AgentPage() {
  const { name } = useParams<{ name: string }>();
  const query = useConfig(['agents'], { agent: name });
  const agent = settingsAt(query.data?.document, 'agents', name);
  const actions = agent && (
    <>
      <EditAgent name={name} />
      <LockButton on={{ agent: name }} />
      <RemoveButton title={`Remove ${name}`} place={itemOf('agents', name)} leaveFor="/agents">
        Its keys are revoked for good. To stop it for a while, lock it instead.
      </RemoveButton>
    </>
  );
  return (
    <>
      <PageHeader title={name} back={{ href: '/agents', label: 'Agents' }} actions={actions} />
      <Loaded query={query}>
        {() =>
          agent ? (
            <Details name={name} agent={agent} />
          ) : (
            <Empty title="There is no such agent">It may have been removed.</Empty>
          )
        }
      </Loaded>
    </>
  );
}
