import { Alert, Button, Checkbox, Group, SimpleGrid, Stack, Textarea, TextInput } from '@mantine/core';
import type { Explanation, PolicyQuestion } from '@toolgate/sdk';
import { useState } from 'react';
import useSWR from 'swr';
import { api } from '../api.ts';
import { Exact } from '../approvals/arguments/exact.tsx';
import { monospace } from '../config/fields.tsx';
import { Note, RowActions } from '../parts/cells.tsx';
import { Empty, Loaded } from '../parts/feedback.tsx';
import { useSearchBox } from '../parts/search.tsx';
import { type Column, DataTable, PagedTable } from '../parts/table.tsx';
import { RiskTag, Tag } from '../parts/tags.tsx';
import { TaskButton } from '../parts/task.tsx';

const decisions = {
  allow: { color: 'green', label: 'allowed' },
  confirm: { color: 'blue', label: 'needs approval' },
  depends: { color: 'yellow', label: 'depends' },
  deny: { color: 'red', label: 'denied' },
};

const Decision = ({ of }: { of: Explanation['decision'] }) => (
  <Tag color={decisions[of].color}>{decisions[of].label}</Tag>
);

const stepColumns: Column<Explanation['steps'][number]>[] = [
  { title: 'Check', cell: ({ level }) => <b>{level.replace('_', ' ')}</b>, width: 130 },
  { title: 'Outcome', cell: ({ outcome }) => <Decision of={outcome} />, width: 140 },
  { title: 'Why', cell: ({ text }) => <Exact text={text} /> },
];

const Summary = ({ decision, summary }: Pick<Explanation, 'decision' | 'summary'>) => (
  <Alert color={decisions[decision].color} role="note">
    <Exact text={summary} />
  </Alert>
);

/** Every check of one call. */
function Why(asked: PolicyQuestion) {
  const [question, ask] = useState(asked);
  const query = useSWR(question.tool ? ['explain', question] : null, () => api.policy.explain(question));
  function submit(fields: FormData) {
    const text = (name: string) => (fields.get(name) as string).trim() || undefined;
    ask({
      ...asked,
      tool: text('tool'),
      client: text('client'),
      args: text('args'),
      readUntrusted: fields.has('untrusted'),
    });
  }
  return (
    <Stack gap="sm">
      <form
        onSubmit={(event) => {
          event.preventDefault();
          submit(new FormData(event.currentTarget));
        }}
      >
        <Stack gap="xs">
          <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="xs">
            <TextInput
              name="tool"
              label="Tool"
              placeholder="crm__find_contact"
              defaultValue={asked.tool ?? ''}
              required
              withAsterisk={false}
            />
            <TextInput name="client" label="Through the client" placeholder="Optional" />
          </SimpleGrid>
          <Textarea name="args" label="Arguments, as JSON" placeholder="Optional" rows={2} styles={monospace} />
          <Group justify="space-between">
            <Checkbox name="untrusted" label="It has just read untrusted data" />
            <Button type="submit" variant="default">
              Explain
            </Button>
          </Group>
        </Stack>
      </form>
      {question.tool && (
        <Loaded query={query}>
          {(answer) => (
            <>
              <Summary {...answer} />
              <DataTable
                label="Checks"
                rows={answer.steps}
                columns={stepColumns}
                rowKey={(step) => answer.steps.indexOf(step)}
              />
            </>
          )}
        </Loaded>
      )}
    </Stack>
  );
}

const columnsOf = (caller: PolicyQuestion): Column<Explanation['abilities'][number]>[] => [
  {
    title: 'Name',
    cell: ({ name, kind }) => (
      <>
        <b>
          <Exact text={name} />
        </b>
        {kind !== 'tool' && ` (${kind})`}
      </>
    ),
    width: '28%',
  },
  { title: 'Risk', cell: ({ risk }) => <RiskTag risk={risk} />, width: 130 },
  { title: 'A call', cell: ({ decision }) => <Decision of={decision} />, width: 140 },
  { title: 'Conditions', cell: ({ conditions }) => conditions.length > 0 && <Exact text={conditions.join('\n')} /> },
  {
    title: 'Actions',
    untitled: true,
    width: 80,
    cell: ({ name, kind }) =>
      kind === 'tool' && (
        <RowActions>
          <TaskButton
            label="Why"
            title={`Why: ${name}`}
            needs="config:read"
            small
            wide
            body={() => <Why {...caller} tool={name} />}
          />
        </RowActions>
      ),
  },
];

interface Caller {
  agent: string;
  user?: string;
}

function Abilities(caller: Caller) {
  const search = useSearchBox('Search by name');
  return (
    <>
      {search.box}
      <PagedTable
        label="What it can do"
        source={['abilities', caller, search.text]}
        list={() => api.policy.abilities({ ...caller, search: search.text })}
        columns={columnsOf(caller)}
        rowKey={({ kind, name }) => `${kind} ${name}`}
        empty={
          search.nothing || (
            <Empty title="It can use nothing">It needs the scopes of a tool that is approved and classified.</Empty>
          )
        }
      />
      <Group gap="xs">
        <Note>Is a tool missing here?</Note>
        <TaskButton
          label="Explain a call"
          title="Explain a call"
          needs="config:read"
          small
          wide
          body={() => <Why {...caller} />}
        />
      </Group>
    </>
  );
}

/** All that an agent can do for a person, or by its key, as a gateway would decide it now. */
export function Access(caller: Caller) {
  const query = useSWR(['caller', caller], () => api.policy.explainCaller(caller));
  return (
    <>
      <Loaded query={query}>{(answer) => <Summary {...answer} />}</Loaded>
      {!query.error && query.data?.decision !== 'deny' && <Abilities {...caller} />}
    </>
  );
}
