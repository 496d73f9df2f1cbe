import useSWR from 'swr';
import { api } from '../api.ts';
import { EditButton } from '../config/buttons.tsx';
import { type Settings, valueAt } from '../config/document.ts';
import { type Field, plainly } from '../config/fields.tsx';
import { keysOf } from '../config/place.ts';
import { Facts, Part } from '../parts/cells.tsx';
import { ProblemList } from '../parts/config-problems.tsx';

const general: Field[] = [
  {
    key: 'timezone',
    label: 'Time zone',
    hint: 'For working hours and the days of reports.',
    choices: { '': 'UTC', ...plainly(Intl.supportedValuesOf('timeZone')) },
  },
  {
    key: 'offlineFor',
    label: 'Offline for',
    hint: 'How long a gateway serves calls without the control plane.',
    placeholder: '7d',
  },
  {
    key: 'untrustedFor',
    label: 'Untrusted for',
    hint: 'How long after reading untrusted data a caller needs confirmation to send data out.',
    placeholder: '1h',
  },
];

const privacy: Field[] = [
  {
    key: 'privacy.pseudonymous',
    label: 'Show people only as ids',
    hint: 'For those who read the audit log. Revealing someone takes a reason, and is logged.',
    kind: 'switch',
  },
];

export const generalKeys = ['tenant', 'privacy', ...general.map(({ key }) => key)];

export function General({ document }: { document: Settings }) {
  const { tenant, timezone = 'UTC', offlineFor = '7d', untrustedFor = '1h' } = document as Record<string, string>;
  const { data: review } = useSWR('review', api.config.review);
  return (
    <>
      <ProblemList color="yellow" title="Valid, but probably not meant" problems={review?.warnings ?? []} />
      <Part
        title="Tenant"
        actions={
          <EditButton
            label="Edit"
            title="Edit the tenant’s settings"
            small
            place={keysOf(general.map(({ key }) => key))}
            fields={general}
          />
        }
      >
        <Facts
          of={{
            Name: tenant,
            'Time zone': timezone,
            'Offline for': `${offlineFor}: a gateway serves calls this long without the control plane`,
            'Untrusted for': `${untrustedFor}: for this long after an untrusted read, sending data out needs confirmation`,
          }}
        />
      </Part>
      <Part
        title="Privacy"
        actions={<EditButton label="Edit" title="Edit privacy" small place={keysOf(['privacy'])} fields={privacy} />}
      >
        <Facts
          of={{
            People: valueAt(document, ['privacy', 'pseudonymous'])
              ? 'Those who read the audit log see only ids.'
              : 'Those who read the audit log can see who is behind an id.',
          }}
        />
      </Part>
    </>
  );
}
