import { Stack, Text } from '@mantine/core';
import type { Gateway } from '@toolgate/sdk';
import { api } from '../api.ts';
import { Exact } from '../approvals/arguments/exact.tsx';
import { Fold } from '../approvals/arguments/fold.tsx';
import { counted, moment } from '../approvals/words.ts';
import { EnrolGateway } from '../gateways/enrolling.tsx';
import { Note, RowActions } from '../parts/cells.tsx';
import { Empty } from '../parts/feedback.tsx';
import { PageHeader } from '../parts/page-header.tsx';
import { type Column, LIVE_MS, PagedTable } from '../parts/table.tsx';
import { Tag } from '../parts/tags.tsx';
import { ActionButton } from '../parts/task.tsx';
import { Views } from '../parts/views.tsx';

const views = { gateways: { label: 'Gateways' }, revoked: { label: 'Revoked' }, tokens: { label: 'Open tokens' } };

const megabytes = (bytes: number) => (bytes / 2 ** 20).toLocaleString('en', { maximumFractionDigits: 1 });

function State({ revokedAt, online, lastSeenAt }: Gateway) {
  if (online && !revokedAt) return <Tag color="green">online</Tag>;
  return (
    <>
      <Tag color={revokedAt ? 'gray' : 'red'}>{revokedAt ? 'revoked' : 'offline'}</Tag>
      <Note>{lastSeenAt ? `Last seen ${moment(lastSeenAt)}` : 'Never seen'}</Note>
    </>
  );
}

const Backlog = ({ spool }: Gateway) =>
  spool && (
    <>
      {counted(spool.backlogEvents, 'event')}
      <Note>
        {megabytes(spool.usedBytes)} of {megabytes(spool.limitBytes)} MB
        {spool.secondsUntilFull !== null && `, full in ${counted(Math.ceil(spool.secondsUntilFull / 60), 'minute')}`}
      </Note>
    </>
  );

function Problems({ bundleProblem, spool, servers }: Gateway) {
  const problems = [
    bundleProblem && `It refuses the latest config: ${bundleProblem}`,
    spool?.problem,
    ...servers.map(({ server, state, problem }) => problem && `${server} is ${state}: ${problem}`),
  ].filter((problem) => typeof problem === 'string');
  if (problems.length === 0) return <Note>None</Note>;
  return (
    <Stack gap={4}>
      <Fold total={problems.length} first={2} unit="problem">
        {(shown) => problems.slice(0, shown).map((problem) => <Exact key={problem} text={problem} />)}
      </Fold>
    </Stack>
  );
}

const Revoke = ({ what, revoke, children }: { what: string; revoke: () => Promise<unknown>; children: string }) => (
  <RowActions>
    <ActionButton label="Revoke" title={`Revoke ${what}`} needs="gateway:write" small danger run={revoke}>
      <Text size="sm">{children}</Text>
    </ActionButton>
  </RowActions>
);

const columns: Column<Gateway>[] = [
  {
    title: 'Gateway',
    cell: ({ name, group, version }) => (
      <>
        <b>{name}</b>
        <Note>
          Group {group}
          {version && <Exact text={`, release ${version}`} />}
        </Note>
      </>
    ),
  },
  { title: 'State', cell: (gateway) => <State {...gateway} /> },
  {
    title: 'Config',
    cell: ({ configVersion, inSync }) => (
      <>
        {configVersion === null ? 'None yet' : `Version ${configVersion}`}
        <Note>{inSync ? 'Up to date' : 'Behind'}</Note>
      </>
    ),
  },
  { title: 'Backlog', cell: (gateway) => <Backlog {...gateway} /> },
  { title: 'Problems', cell: (gateway) => <Problems {...gateway} />, width: '28%' },
  {
    title: 'Actions',
    untitled: true,
    cell: ({ id, name, revokedAt }) =>
      !revokedAt && (
        <Revoke what={name} revoke={() => api.gateways.revoke(id)}>
          It gets no more config and its reports are refused, for good. While it is cut off from the control plane, it
          can serve calls until its config expires.
        </Revoke>
      ),
  },
];

const tokenColumns: Column<Awaited<ReturnType<typeof api.gateways.revokeToken>>>[] = [
  { title: 'For gateway', cell: ({ name }) => <b>{name}</b> },
  { title: 'Group', cell: ({ group }) => group },
  { title: 'Works', cell: ({ reusable }) => (reusable ? 'Any number of times' : 'Once') },
  { title: 'Until', cell: ({ expiresAt }) => moment(expiresAt) },
  {
    title: 'Actions',
    untitled: true,
    cell: ({ id, name }) => (
      <Revoke what={`the token for ${name}`} revoke={() => api.gateways.revokeToken(id)}>
        No further gateway can enrol with it. Those that have go on working.
      </Revoke>
    ),
  },
];

export const GatewaysPage = () => (
  <>
    <PageHeader title="Gateways" actions={<EnrolGateway />}>
      A gateway runs near your servers and decides each call. Its backlog is the audit events that it has yet to send.
    </PageHeader>
    <Views views={views}>
      {(view) =>
        view === 'tokens' ? (
          <PagedTable
            label="Enrolment tokens"
            source={['tokens']}
            list={api.gateways.listTokens}
            columns={tokenColumns}
            rowKey={({ id }) => id}
            empty={<Empty title="No open tokens">A token is listed here until it is used up or expires.</Empty>}
          />
        ) : (
          <PagedTable
            label="Gateways"
            source={['gateways', view]}
            list={() => api.gateways.list({ revoked: view === 'revoked' })}
            refreshMs={LIVE_MS}
            columns={columns}
            rowKey={({ id }) => id}
            empty={
              view === 'revoked' ? (
                <Empty title="No gateway has been revoked" />
              ) : (
                <Empty title="No gateways yet">
                  Enrol one, and run the command that you get on a machine that can reach your servers.
                </Empty>
              )
            }
          />
        )
      }
    </Views>
  </>
);
