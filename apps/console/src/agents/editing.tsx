import type { ConfigUpdate } from '@toolgate/sdk';
import { api } from '../api.ts';
import { EditButton } from '../config/buttons.tsx';
import { namesAt, type Settings } from '../config/document.ts';
import { type Field, plainly } from '../config/fields.tsx';
import { itemOf } from '../config/place.ts';
import { roles } from '../parts/choices.ts';

export const withinField: Field = {
  key: 'within',
  label: 'Confined to',
  hint: 'Only these objects are in reach. Left empty, all are.',
  kind: 'words',
  placeholder: 'project:123',
};

async function someScopes(): Promise<string[]> {
  for await (const { nodes } of api.tools.list().pages(null, 200))
    return [...new Set(nodes.flatMap(({ scopes }) => scopes))].toSorted();
  return [];
}

const fields = (document: Settings): Field[] => [
  {
    key: 'scopes',
    label: 'Scopes',
    hint: 'It is given the tools whose scopes it holds, and none without any. A * stands for any text.',
    kind: 'words',
    suggestions: someScopes,
    placeholder: 'read:*',
  },
  {
    key: 'user',
    label: 'Acts for',
    hint: 'With its key, it has no more rights than this person.',
    choices: { '': 'Nobody: it works on its own', ...plainly(namesAt(document, 'users')) },
    when: (agent) => agent.user || !agent.users,
  },
  {
    key: 'users',
    label: 'Or for whichever of these signs in',
    hint: 'Names, addresses, group:NAME, role:NAME or *. It then has no key.',
    kind: 'words',
    when: (agent) => agent.users || !agent.user,
  },
  {
    key: 'role',
    label: 'Role',
    hint: 'It caps the risk of what the agent may call.',
    choices: { '': 'Its person’s, or else employee', ...plainly(roles) },
  },
  withinField,
];

const place = { label: 'Name', named: (name: string) => itemOf('agents', name) };

export const AddAgent = ({ onSaved }: { onSaved?: (update: ConfigUpdate) => void }) => (
  <EditButton label="Add an agent" title="Add an agent" primary place={place} fields={fields} onSaved={onSaved} />
);

export const EditAgent = ({ name }: { name: string }) => (
  <EditButton label="Edit" title={`Edit ${name}`} place={itemOf('agents', name)} fields={fields} />
);
