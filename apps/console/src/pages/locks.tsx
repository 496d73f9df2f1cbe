import { Autocomplete, Checkbox, Code, Text, TextInput } from '@mantine/core';
import type { Lock } from '@toolgate/sdk';
import { useState } from 'react';
import useSWR from 'swr';
import { api } from '../api.ts';
import { Exact } from '../approvals/arguments/exact.tsx';
import { moment } from '../approvals/words.ts';
import { namesAt } from '../config/document.ts';
import { useConfig } from '../config/place.ts';
import { lock, LockTerms, targetOf, UnlockButton } from '../locks/locking.tsx';
import { Note, Part, RowActions } from '../parts/cells.tsx';
import { Empty } from '../parts/feedback.tsx';
import { PageHeader } from '../parts/page-header.tsx';
import { type Column, DataTable, LIVE_MS, PagedTable } from '../parts/table.tsx';
import { ActionButton } from '../parts/task.tsx';
import { Views } from '../parts/views.tsx';

const views = { holding: { label: 'In force' }, all: { label: 'History' } };

type AnyLock = Pick<Lock, 'agent' | 'user' | 'client' | 'server' | 'reason' | 'createdAt' | 'until'> & Partial<Lock>;

const holds = ({ liftedAt, until }: Lock) => !liftedAt && !(until && Date.parse(until) <= Date.now());

const common: Column<AnyLock>[] = [
  {
    title: 'Locked',
    cell: (each) => (
      <>
        <b>
          <Exact text={targetOf(each)} />
        </b>
        {each.confirm && <Note>A person confirms each call.</Note>}
      </>
    ),
  },
  { title: 'Reason', cell: ({ reason }) => reason && <Exact text={reason} /> },
  { title: 'Since', cell: ({ createdAt }) => moment(createdAt) },
  {
    title: 'Until',
    cell: ({ liftedAt, until }) => (liftedAt ? `Lifted ${moment(liftedAt)}` : until ? moment(until) : 'It is lifted'),
  },
];

const columns: Column<Lock>[] = [
  ...common,
  {
    title: 'Actions',
    untitled: true,
    cell: (each) =>
      holds(each) && (
        <RowActions>
          <UnlockButton {...each} />
        </RowActions>
      ),
  },
];

function Targets() {
  const document = useConfig(['agents', 'clients', 'servers']).data?.document;
  const [all, setAll] = useState(false);
  const choice = {
    disabled: all,
    limit: 10,
    withScrollArea: false,
    comboboxProps: { withinPortal: false },
    openOnFocus: false,
  };
  return (
    <>
      <Text size="sm">Calls that match all that you fill in stop at once.</Text>
      <Autocomplete {...choice} name="agent" label="Agent" data={namesAt(document, 'agents')} />
      <TextInput name="user" label="Person" description="Their address or name." disabled={all} autoComplete="off" />
      <Autocomplete {...choice} name="client" label="Client" data={namesAt(document, 'clients')} />
      <Autocomplete {...choice} name="server" label="Server" data={namesAt(document, 'servers')} />
      <Checkbox name="all" label="Instead, stop every call of the tenant" checked={all} onChange={() => setAll(!all)} />
    </>
  );
}

const NewLock = () => (
  <ActionButton
    label="Set a lock"
    title="Set a lock"
    verb="Lock"
    needs="lock:write"
    primary
    danger
    run={(field) =>
      lock(
        field('all')
          ? { all: true }
          : { agent: field('agent'), user: field('user'), client: field('client'), server: field('server') },
        field,
      )
    }
  >
    <Targets />
    <LockTerms />
  </ActionButton>
);

const lockedGateways = () => api.gateways.list({ revoked: false, onlyLocked: true }).toArray();

function LocalLocks() {
  const { data } = useSWR('local locks', lockedGateways, { refreshInterval: LIVE_MS });
  const rows = data?.flatMap(({ name, localLocks }) => localLocks.map((each) => ({ ...each, name })));
  if (!rows?.length) return null;
  return (
    <Part title="Set at a gateway">
      <Note>
        Only that gateway’s operator can lift these, with <Code>toolgate gateway unlock</Code>.
      </Note>
      <DataTable<(typeof rows)[number]>
        label="Locks set at a gateway"
        rows={rows}
        columns={[...common, { title: 'Gateway', cell: ({ name }) => name }]}
        rowKey={(row) => rows.indexOf(row)}
      />
    </Part>
  );
}

export const LocksPage = () => (
  <>
    <PageHeader title="Locks" actions={<NewLock />}>
      A lock stops the calls of an agent, person, client or server at once. No change of the config lifts it.
    </PageHeader>
    <Views views={views}>
      {(view) => (
        <PagedTable
          label="Locks"
          source={['locks', view]}
          list={() => api.locks.list({ includeEnded: view === 'all' })}
          refreshMs={LIVE_MS}
          columns={columns}
          rowKey={({ id }) => id}
          empty={<Empty title={view === 'all' ? 'Nothing has been locked yet' : 'Nothing is locked'} />}
        />
      )}
    </Views>
    <LocalLocks />
  </>
);
