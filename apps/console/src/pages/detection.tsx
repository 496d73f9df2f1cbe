import { Alert, Button, Checkbox, Fieldset, Group, SimpleGrid, Stack, TagsInput, Text, TextInput } from '@mantine/core';
import { useState } from 'react';
import { asOptions, Choice } from '../activity/choice.tsx';
import { detectors } from '../alerts/words.tsx';
import { replacePart, useConfig } from '../config/place.ts';
import { ConfigProblems } from '../parts/config-problems.tsx';
import { Loaded } from '../parts/feedback.tsx';
import { PageHeader } from '../parts/page-header.tsx';
import { reloadAll } from '../parts/reload.ts';
import { Section } from '../parts/section.tsx';
import { useAction } from '../parts/use-action.ts';
import { useMay } from '../shell/session.tsx';

/** As in toolgate.yaml, where a default is left out. */
type Detection = {
  sensitivity?: string;
  detectors?: Record<string, string | undefined>;
  holidays?: string[];
  personHours?: boolean;
  contain?: { action?: string; from?: string; for?: string };
};

const levels = { '': 'As above', ...asOptions(['off', 'low', 'normal', 'high']) };
/** These report facts, so they have no sensitivity. */
const factual = new Set(['drift', 'screening', 'blocked_egress', 'broken_chain', 'gateway_silence']);

function Settings({ written }: { written: Detection | undefined }) {
  const mayEdit = useMay('config:write');
  const [before, setBefore] = useState(written);
  const [draft, setDraft] = useState(written ?? {});
  const { contain = {} } = draft;
  const change = (changes: Detection) => setDraft({ ...draft, ...changes });
  const save = useAction(async () => {
    await replacePart(['detection'], before, draft);
    setBefore(draft);
    await reloadAll();
    return draft;
  });
  return (
    <Fieldset variant="unstyled" disabled={!mayEdit} aria-label="Detection settings">
      <Stack>
        <Section title="Detectors">
          <Choice
            label="Sensitivity"
            maw={360}
            options={{
              low: 'Low: limits are half as high again',
              normal: 'Normal',
              high: 'High: limits are a quarter lower',
            }}
            value={draft.sensitivity ?? 'normal'}
            onChoose={(sensitivity) => change({ sensitivity })}
          />
          <SimpleGrid cols={{ base: 2, md: 5 }} spacing="xs">
            {Object.entries(detectors).map(([name, label]) => (
              <Choice
                key={name}
                label={label}
                options={factual.has(name) ? { '': 'on', off: 'off' } : levels}
                value={draft.detectors?.[name] ?? ''}
                onChoose={(level) => change({ detectors: { ...draft.detectors, [name]: level || undefined } })}
              />
            ))}
          </SimpleGrid>
        </Section>
        <Section title="Working hours">
          <TagsInput
            label="Holidays"
            description="Agents are expected to work on these days as on their days of rest."
            placeholder="2027-12-24"
            splitChars={[',', ' ', ';']}
            value={draft.holidays ?? []}
            onChange={(holidays) => change({ holidays })}
          />
          <Checkbox
            label="Also judge each person’s hours"
            description="This reveals when people work, so a works council may have to agree."
            checked={!!draft.personHours}
            onChange={() => change({ personHours: !draft.personHours })}
          />
        </Section>
        <Section title="Automatic containment">
          <Text size="sm" c="dimmed">
            Only an agent’s own conduct in the last ten minutes sets it off. An agent that serves many people is
            contained for one of them, never for all.
          </Text>
          <SimpleGrid cols={{ base: 1, sm: 3 }} spacing="xs">
            <Choice
              label="A severe alert"
              options={{ off: 'Does nothing by itself', confirm: 'Has each call confirmed', lock: 'Locks the agent' }}
              value={contain.action ?? 'off'}
              onChoose={(action) => change({ contain: { ...contain, action } })}
            />
            <Choice
              label="From severity"
              options={asOptions(['high', 'critical'])}
              value={contain.from ?? 'critical'}
              onChoose={(from) => change({ contain: { ...contain, from } })}
            />
            <TextInput
              label="For how long, such as 4h"
              placeholder="Until it is released"
              value={contain.for ?? ''}
              onChange={(event) =>
                change({ contain: { ...contain, for: event.currentTarget.value.trim() || undefined } })
              }
            />
          </SimpleGrid>
        </Section>
        <ConfigProblems error={save.error} />
        {save.result === draft && <Alert color="green">Saved. It applies to the next events.</Alert>}
        <Group>
          {mayEdit ? (
            <Button loading={save.busy} onClick={() => save.run()}>
              Save
            </Button>
          ) : (
            <Text size="sm">Only an admin can change these.</Text>
          )}
        </Group>
      </Stack>
    </Fieldset>
  );
}

export const DetectionPage = () => (
  <>
    <PageHeader title="Detection settings" back={{ href: '/alerts', label: 'Alerts' }}>
      Each agent is judged against its own habits of the last five weeks. A detector that is off keeps learning.
    </PageHeader>
    <Loaded query={useConfig(['detection'])}>
      {({ document }) => <Settings written={document.detection as Detection | undefined} />}
    </Loaded>
  </>
);
