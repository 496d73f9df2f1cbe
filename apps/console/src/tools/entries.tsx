import { Group } from '@mantine/core';
import type { Suggestion, Tool } from '@toolgate/sdk';
import { Exact } from '../approvals/arguments/exact.tsx';
import { EditButton, RemoveButton } from '../config/buttons.tsx';
import { type Settings, settingsAt } from '../config/document.ts';
import { type Field, plainly } from '../config/fields.tsx';
import { entryOf, useConfig } from '../config/place.ts';
import { Note, RowActions, Words } from '../parts/cells.tsx';
import { confirmations, risks } from '../parts/choices.ts';
import { Empty, Loaded } from '../parts/feedback.tsx';
import { type Column, DataTable } from '../parts/table.tsx';
import { RiskTag } from '../parts/tags.tsx';

const fields: Field[] = [
  {
    key: 'risk',
    label: 'Risk',
    hint: 'It decides which roles may call, and by default who must agree.',
    choices: { '': 'Not set', ...plainly(risks) },
  },
  { key: 'scopes', label: 'Scopes', hint: 'An agent needs all of these.', kind: 'words', placeholder: 'read:contacts' },
  { key: 'confirmation', label: 'Approval', choices: { '': 'The default for its risk', ...confirmations } },
  {
    key: 'labels',
    label: 'Labels',
    hint: 'After reading from an untrusted tool, calling an outbound one needs confirmation. Without labels, an unverified server’s tools are untrusted.',
    kind: 'words',
    suggestions: () => ['untrusted', 'outbound'],
  },
  {
    key: 'show',
    label: 'Arguments to keep in the audit log',
    hint: 'The values of all others stay at the gateway.',
    kind: 'words',
  },
];

export const ClassifySuggested = ({ server, ownName, name, risk, scopes, labels, reasons }: Suggestion) => (
  <EditButton
    label="Classify"
    title={`Classify ${name}`}
    small
    place={entryOf(server, ownName)}
    fields={fields}
    start={{ risk, scopes, ...(labels && { labels }) }}
    intro={
      <Note>
        Suggested from the server’s own words, so check it. <Exact text={reasons.join(' ')} />
      </Note>
    }
  />
);

/** The tool gets an entry of its own, which starts as a copy of the pattern's so that no limit is lost. */
export function Reclassify({ server, ownName, name, pattern }: Tool) {
  const settings = settingsAt(useConfig(['servers']).data?.document, 'servers', server);
  // As a key, such a name would be a pattern, and classify other tools too.
  if (!pattern || ownName.includes('*')) return null;
  const origin = settings?.connector
    ? 'What you leave empty stays as the connector sets it. Your patterns no longer apply to this tool.'
    : pattern !== ownName && `The pattern ${pattern} classifies it now. Saving gives it an entry of its own.`;
  return (
    <EditButton
      label="Classify"
      title={`Classify ${name}`}
      small
      place={entryOf(server, ownName)}
      fields={fields}
      start={settingsAt(settings, 'tools', pattern)}
      intro={origin && <Note>{origin}</Note>}
    />
  );
}

type Entry = [pattern: string, settings: Settings & { risk?: string; scopes?: string[] }];

const columnsOf = (server: string): Column<Entry>[] => [
  { title: 'Name or pattern', cell: ([pattern]) => <Words words={[pattern]} /> },
  { title: 'Risk', cell: ([, { risk }]) => risk && <RiskTag risk={risk} /> },
  { title: 'Scopes', cell: ([, { scopes }]) => <Words words={scopes} most={3} /> },
  {
    title: 'Actions',
    untitled: true,
    cell: ([pattern]) => (
      <RowActions>
        <EditButton label="Edit" title={`Edit ${pattern}`} small place={entryOf(server, pattern)} fields={fields} />
        <RemoveButton title={`Remove ${pattern}`} small place={entryOf(server, pattern)}>
          Its tools fall to another entry that matches them. Those that none matches are hidden from every agent.
        </RemoveButton>
      </RowActions>
    ),
  },
];

/** What the config says about a server's tools. */
export function Entries({ server }: { server: string }) {
  const place = {
    label: 'Name or pattern',
    hint: 'The server’s own name for a tool. A * stands for any text, as in get_*.',
    named: (name: string) => entryOf(server, name),
  };
  return (
    <>
      <Group justify="space-between" gap="xs">
        <Note>An entry classifies the tools that its name or pattern matches.</Note>
        <EditButton label="Add an entry" title="Add an entry" small place={place} fields={fields} />
      </Group>
      <Loaded query={useConfig(['servers'])}>
        {({ document }) => (
          <DataTable
            label="Entries"
            rows={Object.entries(settingsAt(document, 'servers', server, 'tools') ?? {}) as Entry[]}
            columns={columnsOf(server)}
            rowKey={([pattern]) => pattern}
            empty={
              <Empty title="No entries">
                A connector brings its own. Any other server’s tools stay hidden without one.
              </Empty>
            }
          />
        )}
      </Loaded>
    </>
  );
}
