import { Stack, Text } from '@mantine/core';
import useSWRImmutable from 'swr/immutable';
import { api } from '../api.ts';
import { Exact } from '../approvals/arguments/exact.tsx';
import { Fold } from '../approvals/arguments/fold.tsx';
import { moment } from '../approvals/words.ts';
import type { Settings } from '../config/document.ts';
import { useVersion } from '../config/place.ts';
import { outcomeOf } from '../config/saved.tsx';
import { linesBetween } from '../config/yaml.ts';
import { Note, RowActions, Words } from '../parts/cells.tsx';
import { Diff } from '../parts/code.tsx';
import { Empty, Loaded } from '../parts/feedback.tsx';
import { type Column, PagedTable } from '../parts/table.tsx';
import { Tag } from '../parts/tags.tsx';
import { ActionButton, TaskButton } from '../parts/task.tsx';

type Version = Awaited<ReturnType<ReturnType<typeof api.config.history>['toArray']>>[number];

const under = (path: string, value: unknown): Settings => (value === null ? {} : { [path]: value });

function Changes({ from, to }: { from: number; to: number }) {
  const query = useSWRImmutable(['diff', from, to], () => api.config.diff(from, to));
  return (
    <Loaded query={query}>
      {({ changes }) => (
        <Stack gap="xs">
          {changes.length === 0 && <Note>The two versions are the same.</Note>}
          <Fold total={changes.length} first={30} step={100} unit="change">
            {(shown) =>
              changes.slice(0, shown).map(({ path, before, after }) => {
                const lines = linesBetween(under(path, before), under(path, after));
                return (
                  <Diff
                    key={path}
                    lines={lines.length > 0 ? lines : [`  ${path}: a value that is not shown has changed`]}
                  />
                );
              })
            }
          </Fold>
        </Stack>
      )}
    </Loaded>
  );
}

function Actions({ version }: Version) {
  const current = useVersion();
  return (
    <RowActions>
      {version === current && <Tag color="green">in force</Tag>}
      {current !== undefined && version < current && (
        <ActionButton
          label="Roll back"
          title={`Roll back to version ${version}`}
          needs="config:write"
          small
          wide
          danger
          run={async () => outcomeOf(await api.config.rollback(version, { expectedVersion: current }))}
        >
          <Text size="sm">
            This makes a new version that equals version {version}. It lifts no lock and revives no key. From version{' '}
            {current}, it changes:
          </Text>
          <Changes from={current} to={version} />
        </ActionButton>
      )}
      <TaskButton
        label="Changes"
        title={`Changes in version ${version}`}
        needs="config:read"
        small
        wide
        body={() => <Changes from={version - 1} to={version} />}
      />
    </RowActions>
  );
}

const columns: Column<Version>[] = [
  {
    title: 'Version',
    cell: ({ version, restores }) => (
      <>
        <b>Version {version}</b>
        {restores !== null && <Note>Back to {restores}</Note>}
      </>
    ),
    width: 110,
  },
  { title: 'When', cell: ({ createdAt }) => moment(createdAt), width: 180 },
  { title: 'By', cell: ({ authorName }) => <Exact text={authorName} />, width: 190 },
  { title: 'What', cell: ({ changes }) => <Words words={changes.map(({ path }) => path)} most={3} /> },
  { title: 'Actions', untitled: true, cell: (version) => version.version > 0 && <Actions {...version} />, width: 200 },
];

export const History = () => (
  <PagedTable
    label="Versions of the config"
    source={['history']}
    list={api.config.history}
    columns={columns}
    rowKey={({ version }) => version}
    empty={
      <Empty title="No changes yet">Each change is kept, whether it came from here, the command line or the API.</Empty>
    }
  />
);
