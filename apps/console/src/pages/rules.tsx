import { Code } from '@mantine/core';
import type { Rule } from '@toolgate/sdk';
import { api } from '../api.ts';
import { Exact } from '../approvals/arguments/exact.tsx';
import { EditButton, RemoveButton } from '../config/buttons.tsx';
import type { Field } from '../config/fields.tsx';
import { ruleOf } from '../config/place.ts';
import { RowActions, Words } from '../parts/cells.tsx';
import { confirmations } from '../parts/choices.ts';
import { Empty } from '../parts/feedback.tsx';
import { PageHeader } from '../parts/page-header.tsx';
import { useSearchBox } from '../parts/search.tsx';
import { type Column, PagedTable } from '../parts/table.tsx';
import { Tag } from '../parts/tags.tsx';

const consequences: Record<string, string> = { deny: 'Deny the call', ...confirmations };
delete consequences.no_confirmation_required;

const fields: Field[] = [
  {
    key: 'tools',
    label: 'Tools',
    hint: 'Names or * patterns. Left empty, it guards all.',
    kind: 'words',
    placeholder: 'shop__refund',
  },
  {
    key: 'when',
    label: 'When',
    hint: 'A CEL condition over args, user, agent, client, tool and now. A call that it cannot judge is denied.',
    kind: 'code',
    placeholder: 'args.amount > 1000 && user.role == "employee"',
  },
  { key: 'then', label: 'Then', choices: consequences },
  {
    key: 'approvers',
    label: 'Who may approve',
    hint: 'Optional. Names, addresses, group:NAME or role:NAME.',
    kind: 'words',
    when: (rule) => rule.approvers || rule.then !== 'deny',
  },
  { key: 'mode', label: 'Mode', choices: { '': 'Enforce it', observe: 'Only note it in the audit log' } },
];

const columns: Column<Rule>[] = [
  {
    title: 'Rule',
    cell: ({ name, mode }) => (
      <>
        <b>
          <Exact text={name} />
        </b>{' '}
        {mode === 'observe' && <Tag color="gray">only observes</Tag>}
      </>
    ),
    width: '18%',
  },
  { title: 'Tools', cell: ({ tools }) => <Words words={tools} most={4} />, width: '20%' },
  {
    title: 'When',
    cell: ({ when }) => (
      <Code>
        <Exact text={when} />
      </Code>
    ),
  },
  { title: 'Then', cell: ({ then }) => consequences[then], width: '16%' },
  {
    title: 'Actions',
    untitled: true,
    width: 160,
    cell: ({ name }) => (
      <RowActions>
        <EditButton label="Edit" title={`Edit ${name}`} small place={ruleOf(name)} fields={fields} />
        <RemoveButton title={`Remove ${name}`} small place={ruleOf(name)}>
          The calls that it stops or holds for approval will run without it.
        </RemoveButton>
      </RowActions>
    ),
  },
];

const place = { label: 'Name', hint: 'The audit log and approvers see it.', named: ruleOf };
// oxlint-disable-next-line unicorn/no-thenable -- the key's name in toolgate.yaml
const start = { then: 'deny' };

export function RulesPage() {
  const search = useSearchBox('Search rules');
  return (
    <>
      <PageHeader
        title="Rules"
        actions={<EditButton label="Add a rule" title="Add a rule" primary {...{ place, fields, start }} />}
      >
        A rule looks at a call’s arguments, caller and time, and can deny it or ask for approval. Before you save one,
        you see what it would have done to recent calls.
      </PageHeader>
      {search.box}
      <PagedTable
        label="Rules"
        source={['rules', search.text]}
        list={() => api.rules.list({ search: search.text })}
        columns={columns}
        rowKey={({ name }) => name}
        empty={
          search.nothing || (
            <Empty title="No rules yet">
              Scopes and risk decide alone. A rule can add, say, an approval for large refunds.
            </Empty>
          )
        }
      />
    </>
  );
}
