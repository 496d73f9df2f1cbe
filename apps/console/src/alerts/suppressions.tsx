import { Anchor, Button, Stack } from '@mantine/core';
import { useState } from 'react';
import useSWR from 'swr';
import { Link } from 'wouter';
import { Person } from '../activity/person.tsx';
import { api } from '../api.ts';
import { Exact } from '../approvals/arguments/exact.tsx';
import { moment } from '../approvals/words.ts';
import { Problem } from '../parts/feedback.tsx';
import { RevokeRow } from '../parts/revoke-row.tsx';
import { Section } from '../parts/section.tsx';
import { PAGE_SIZE } from '../parts/table.tsx';
import { useMay } from '../shell/session.tsx';
import { liveKey, reloadLive } from './live.ts';
import { detectors } from './words.tsx';

async function firstPages(count: number) {
  const pages = [];
  for await (const page of api.alerts.suppressions().pages(null, PAGE_SIZE)) if (pages.push(page) === count) break;
  return pages;
}

export function Suppressions() {
  const [count, setCount] = useState(1);
  const { data: pages, error } = useSWR(liveKey('suppressions', count), () => firstPages(count), {
    keepPreviousData: true,
  });
  const data = pages?.flatMap(({ nodes }) => nodes);
  const mayLift = useMay('alert:write');
  if (!data?.length) return <Problem error={error as Error | undefined} />;
  return (
    <Section title="Suppressed for now">
      <Stack gap="xs">
        {data.map(({ id, alertId, agentId, userId, source, until, detectors: names }) => {
          const subject = agentId ?? source ?? 'the tenant';
          const words = (
            <>
              <Anchor component={Link} href={`/alerts/${alertId}`} inherit underline="always">
                {names.map((name) => detectors[name]).join(', ')}
              </Anchor>{' '}
              of <Exact text={subject} />
              {userId && [' for ', <Person key={userId} id={userId} />]}, until {moment(until)}
            </>
          );
          if (!mayLift) return <div key={id}>{words}</div>;
          const lift = () => api.alerts.liftSuppression(id).then(reloadLive);
          return (
            <RevokeRow key={id} verb="End" what={`the suppression of ${subject}`} onRevoke={lift}>
              {words}
            </RevokeRow>
          );
        })}
        {pages?.at(-1)?.nextCursor && (
          <Button variant="default" size="xs" onClick={() => setCount(count + 1)}>
            Show more
          </Button>
        )}
      </Stack>
    </Section>
  );
}
