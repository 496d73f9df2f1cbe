import type { Agent } from '@toolgate/sdk';
import { ActsFor } from '../agents/acts-for.tsx';
import { AddAgent } from '../agents/editing.tsx';
import { api } from '../api.ts';
import { NameLink, Words } from '../parts/cells.tsx';
import { Empty } from '../parts/feedback.tsx';
import { agentPage } from '../parts/links.ts';
import { PageHeader } from '../parts/page-header.tsx';
import { useSearchBox } from '../parts/search.tsx';
import { type Column, PagedTable } from '../parts/table.tsx';
import { Tag } from '../parts/tags.tsx';

type Row = Agent & { locked: boolean };

const withLocks = (search: string) => ({
  async *pages(after?: string | null, most?: number) {
    for await (const { nodes, nextCursor } of api.agents.list({ search }).pages(after, most)) {
      const locks = await api.locks.list({ agents: nodes.map(({ name }) => name) }).toArray();
      const locked = new Set(locks.map(({ agent }) => agent));
      yield { nodes: nodes.map((agent): Row => ({ ...agent, locked: locked.has(agent.name) })), nextCursor };
    }
  },
});

const columns: Column<Row>[] = [
  {
    title: 'Agent',
    cell: ({ name, locked }) => (
      <>
        <NameLink href={agentPage(name)} name={name} /> {locked && <Tag color="red">has a lock</Tag>}
      </>
    ),
  },
  { title: 'Acts for', cell: ActsFor },
  { title: 'Scopes', cell: ({ scopes }) => <Words words={scopes} none="None" most={4} />, width: '40%' },
  { title: 'Confined to', cell: ({ within }) => <Words words={within} most={3} /> },
];

export function AgentsPage() {
  const search = useSearchBox('Search agents');
  return (
    <>
      <PageHeader title="Agents" actions={<AddAgent />}>
        An agent may do what both its own scopes and its person’s role allow, and nothing else.
      </PageHeader>
      {search.box}
      <PagedTable
        label="Agents"
        source={['agents', search.text]}
        list={() => withLocks(search.text)}
        columns={columns}
        rowKey={({ name }) => name}
        empty={search.nothing || <Empty title="No agents yet">Add one to get a key for an MCP client.</Empty>}
      />
    </>
  );
}
