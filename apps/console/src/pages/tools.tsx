import { Group, NativeSelect, Text } from '@mantine/core';
import type { ItemKind } from '@toolgate/sdk';
import useSWR from 'swr';
import { api } from '../api.ts';
import { Exact } from '../approvals/arguments/exact.tsx';
import { namesAt } from '../config/document.ts';
import { useConfig } from '../config/place.ts';
import { NameLink, Note } from '../parts/cells.tsx';
import { optionsOf } from '../parts/choices.ts';
import { Empty, Loaded } from '../parts/feedback.tsx';
import { serverPage, toolPage } from '../parts/links.ts';
import { PageHeader } from '../parts/page-header.tsx';
import { useFilter, useSearchBox } from '../parts/search.tsx';
import { type Column, DataTable } from '../parts/table.tsx';
import { RiskTag } from '../parts/tags.tsx';
import { Views } from '../parts/views.tsx';
import { ToolStatusTags } from '../tools/status.tsx';
import { Suggestions } from '../tools/suggestions.tsx';
import { ToolTable } from '../tools/tool-table.tsx';

const views = { all: { label: 'All' }, quarantined: { label: 'To review' }, unclassified: { label: 'To classify' } };
const kinds = {
  '': 'Tools',
  prompt: 'Prompts',
  resource: 'Resources',
  template: 'Resource templates',
  instructions: 'Instructions',
};

const foundColumns: Column<Awaited<ReturnType<typeof api.tools.search>>[number]>[] = [
  {
    title: 'Name',
    cell: (tool) => (
      <>
        <NameLink href={toolPage(tool)} name={tool.name} />
        <Text size="sm" c="dimmed" lineClamp={2}>
          <Exact text={tool.description} />
        </Text>
      </>
    ),
  },
  { title: 'Status', cell: ToolStatusTags, width: 130 },
  { title: 'Risk', cell: ({ risk }) => risk && <RiskTag risk={risk} />, width: 140 },
];

function Found({ text }: { text: string }) {
  const query = useSWR(['found', text], () => api.tools.search(text, { limit: 50 }), { keepPreviousData: true });
  return (
    <>
      <Note>The best matches among the approved tools of all servers.</Note>
      <Loaded query={query}>
        {(rows) => (
          <DataTable
            label="Tools found"
            rows={rows}
            columns={foundColumns}
            rowKey={({ name }) => name}
            empty={<Empty title="No tool matches">Try a tool’s name, or say what it should do.</Empty>}
          />
        )}
      </Loaded>
    </>
  );
}

function Lists({ server, kind }: { server?: string; kind?: ItemKind }) {
  const content = {
    all: (
      <ToolTable
        {...{ server, kind }}
        empty={<Empty title="Nothing here yet">This fills when a gateway has reached a server.</Empty>}
      />
    ),
    quarantined: (
      <>
        {server && (
          <Group mb="xs">
            <NameLink href={`${serverPage(server)}/review`} name={`Review all changes of ${server} together`} />
          </Group>
        )}
        <ToolTable
          {...{ server, kind }}
          status="quarantined"
          empty={
            <Empty title="Nothing awaits review">What a server changes or adds waits here, hidden from agents.</Empty>
          }
        />
      </>
    ),
    unclassified: kind ? (
      <ToolTable {...{ server, kind }} status="unclassified" empty={<Empty title="Nothing to classify" />} />
    ) : (
      <Suggestions
        server={server}
        empty={<Empty title="Nothing to classify">A tool that no entry matches waits here, with a suggestion.</Empty>}
      />
    ),
  };
  return <Views views={views}>{(view) => content[view]}</Views>;
}

export function ToolsPage() {
  const search = useSearchBox('Search by name or task');
  const [server, setServer] = useFilter('server');
  const [kind, setKind] = useFilter('kind');
  const servers = namesAt(useConfig(['servers']).data?.document, 'servers').toSorted();
  return (
    <>
      <PageHeader title="Tools">
        What your servers offer. An agent is given a tool only if it is approved and classified.
      </PageHeader>
      <Group gap="xs">
        {search.box}
        {!search.text && (
          <>
            <NativeSelect
              aria-label="Server"
              data={[{ value: '', label: 'All servers' }, ...servers]}
              value={server}
              onChange={(event) => setServer(event.currentTarget.value)}
            />
            <NativeSelect
              aria-label="Kind"
              data={optionsOf(kinds)}
              value={kind}
              onChange={(event) => setKind(event.currentTarget.value)}
            />
          </>
        )}
      </Group>
      {search.text ? (
        <Found text={search.text} />
      ) : (
        <Lists server={server || undefined} kind={(kind || undefined) as ItemKind | undefined} />
      )}
    </>
  );
}
