import { Alert as Notice, Button, Checkbox, Group, Stack, Text } from '@mantine/core';
import type { Alert } from '@toolgate/sdk';
import { useState } from 'react';
import { Choice } from '../activity/choice.tsx';
import { Person } from '../activity/person.tsx';
import { api } from '../api.ts';
import { moment } from '../approvals/words.ts';
import { fewOf } from '../parts/cells.tsx';
import { Problem } from '../parts/feedback.tsx';
import { Section } from '../parts/section.tsx';
import { useAction } from '../parts/use-action.ts';
import { useMay } from '../shell/session.tsx';
import { reloadLive } from './live.ts';

const lengths = { '': 'Until it is released', '1h': 'For an hour', '4h': 'For 4 hours', '1d': 'For a day' };

const Whom = ({ userId }: { userId: string | null }) => (userId ? <Person id={userId} /> : 'everyone');

export function Containment({ id, agentId, userId, lock }: Alert) {
  const mayAct = useMay('alert:write');
  const [wholeAgent, setWholeAgent] = useState(false);
  const [expiresIn, setExpiresIn] = useState('');
  const { run, busy, error, result } = useAction(async (how: 'lock' | 'confirm' | 'release') => {
    const terms = { confirm: how === 'confirm', wholeAgent, expiresIn: expiresIn || undefined };
    const change = await (how === 'release' ? api.alerts.release(id) : api.alerts.contain(id, terms));
    await reloadLive();
    return change;
  });
  return (
    <Section title="Containment">
      <Text size="sm" aria-live="polite">
        {lock ? (
          <>
            <b>{lock.confirm ? `Each call of ${agentId} needs confirmation` : `${agentId} is locked`}</b> for{' '}
            <Whom userId={lock.userId} />
            {lock.until && `, until ${moment(lock.until)}`}.
          </>
        ) : (
          <>
            A lock refuses every call of {agentId} for <Whom userId={wholeAgent ? null : userId} />.
          </>
        )}
      </Text>
      {mayAct && !lock && (
        <Stack gap="xs">
          <Choice aria-label="How long" options={lengths} value={expiresIn} onChoose={setExpiresIn} />
          {userId && (
            <Checkbox
              label="For everyone whom it serves"
              checked={wholeAgent}
              onChange={() => setWholeAgent(!wholeAgent)}
            />
          )}
        </Stack>
      )}
      {mayAct && (
        <Group gap="xs">
          {(!lock || lock.confirm) && (
            <Button color="red.9" disabled={busy} onClick={() => run('lock')}>
              Lock the agent
            </Button>
          )}
          <Button variant="default" disabled={busy} onClick={() => run(lock ? 'release' : 'confirm')}>
            {lock ? 'Release' : 'Confirm each call'}
          </Button>
        </Group>
      )}
      <Problem error={error} />
      {result?.pendingGateways.length === 0 && <Notice color="green">Every gateway has confirmed.</Notice>}
      {!!result?.pendingGateways.length && (
        <Notice color="yellow">
          Not yet in force at {fewOf(result.pendingGateways)}. It will be at their next contact.
        </Notice>
      )}
      {!lock && !!result?.coveredBy.length && <Notice color="yellow">Another lock still stops these calls.</Notice>}
    </Section>
  );
}
