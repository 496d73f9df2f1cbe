import { Group, Text } from '@mantine/core';
import type { Suggestion } from '@toolgate/sdk';
import type { ReactNode } from 'react';
import { api } from '../api.ts';
import { Exact } from '../approvals/arguments/exact.tsx';
import { counted } from '../approvals/words.ts';
import { NameLink, Note, RowActions, Words } from '../parts/cells.tsx';
import { toolPage } from '../parts/links.ts';
import { type Column, LIVE_MS, PagedTable } from '../parts/table.tsx';
import { RiskTag } from '../parts/tags.tsx';
import { ActionButton } from '../parts/task.tsx';
import { ClassifySuggested } from './entries.tsx';

const columns: Column<Suggestion>[] = [
  {
    title: 'Tool',
    cell: (suggestion) => (
      <>
        <NameLink href={toolPage(suggestion)} name={suggestion.name} />
        <Note>
          <Exact text={suggestion.reasons.join(' ')} />
        </Note>
      </>
    ),
    width: '40%',
  },
  { title: 'Suggested', cell: ({ risk }) => <RiskTag risk={risk} /> },
  { title: 'Scopes', cell: ({ scopes }) => <Words words={scopes} />, width: '20%' },
  { title: 'Labels', cell: ({ labels }) => <Words words={labels} /> },
  {
    title: 'Actions',
    untitled: true,
    cell: (suggestion) => (
      <RowActions>
        <ClassifySuggested {...suggestion} />
      </RowActions>
    ),
  },
];

/** The API works the suggestions out anew, so they are first compared with those that were read. */
async function accept(read: Suggestion[], server: string | undefined): Promise<void> {
  const { version } = await api.config.part([]);
  const waiting = new Set(read.map((suggestion) => JSON.stringify(suggestion)));
  for await (const suggestion of api.tools.suggestions({ server })) {
    waiting.delete(JSON.stringify(suggestion));
    if (waiting.size === 0) break;
  }
  if (waiting.size > 0)
    throw new Error('These tools have changed meanwhile, so nothing was done. Close this and look again.');
  await api.tools.accept(
    read.map(({ name }) => name),
    { expectedVersion: version },
  );
}

export const Suggestions = ({ server, empty }: { server?: string; empty: ReactNode }) => (
  <PagedTable
    label="Tools to classify"
    source={['suggestions', server]}
    list={() => api.tools.suggestions({ server })}
    refreshMs={LIVE_MS}
    columns={columns}
    rowKey={({ name }) => name}
    empty={empty}
    above={(rows) => (
      <Group justify="space-between" gap="xs">
        <Note>
          No agent sees a tool until it is classified. Suggestions come from the server’s own words, so check them.
        </Note>
        <ActionButton
          label={`Accept ${counted(rows.length, 'suggestion')}`}
          title="Accept the suggestions on this page"
          verb="Accept"
          needs="config:write"
          primary
          run={() => accept(rows, server)}
        >
          <Text size="sm">Agents that hold the suggested scopes can then use these tools:</Text>
          <Words words={rows.map(({ name }) => name)} />
        </ActionButton>
      </Group>
    )}
  />
);
