import { Text } from '@mantine/core';
import useSWR from 'swr';
import { api } from '../api.ts';
import { settingsAt } from '../config/document.ts';
import { replacePart, useConfig } from '../config/place.ts';
import { DestinationCard } from '../destinations/destination-card.tsx';
import { DestinationForm } from '../destinations/destination-form.tsx';
import { Empty, Loaded } from '../parts/feedback.tsx';
import { PageHeader } from '../parts/page-header.tsx';
import { ActionButton, TaskButton } from '../parts/task.tsx';

const REFRESH_MS = 5000;
const needs = 'config:write';

/** The built-in destination is not in the config, and has none. */
function Edits({ name }: { name: string }) {
  const before = settingsAt(useConfig(['notifications']).data?.document, 'notifications', name);
  if (!before) return null;
  return (
    <>
      <TaskButton
        label="Edit"
        title={`Edit ${name}`}
        small
        needs={needs}
        body={(close) => <DestinationForm name={name} before={before} close={close} />}
      />
      <ActionButton
        label="Remove"
        title={`Remove ${name}`}
        small
        danger
        needs={needs}
        run={() => replacePart(['notifications', name], before, undefined)}
      >
        <Text size="sm">It gets nothing more, and the messages that wait for it become dead letters.</Text>
      </ActionButton>
    </>
  );
}

export function DestinationsPage() {
  const destinations = useSWR('destinations', api.destinations.list, { refreshInterval: REFRESH_MS });
  const add = 'Add a destination';
  return (
    <>
      <PageHeader
        title="Destinations"
        actions={
          <TaskButton
            label={add}
            title={add}
            primary
            needs={needs}
            body={(close) => <DestinationForm close={close} />}
          />
        }
      >
        Where alerts, requests for approval and the audit log are sent.
      </PageHeader>
      <Loaded query={destinations}>
        {(all) => (
          <>
            {all.every(({ name }) => name === 'people') && (
              <Empty title="Alerts reach nobody outside this console">
                Add a chat channel, a pager, a mailbox, a webhook or a SIEM.
              </Empty>
            )}
            {all.map((destination) => (
              <DestinationCard key={destination.name} destination={destination} reload={() => destinations.mutate()}>
                <Edits name={destination.name} />
              </DestinationCard>
            ))}
          </>
        )}
      </Loaded>
    </>
  );
}
