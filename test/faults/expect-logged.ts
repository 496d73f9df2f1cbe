import { callIdOf, type Deployment, outcomeOf, type Traffic } from '@toolgate/testkit';
import { expect } from 'vitest';

/** Stops the traffic. Every call of it must have succeeded, and the log must come to hold these calls, once each. */
export async function expectAllServedAndLogged(acme: Deployment, ...traffic: Traffic[]) {
  await Promise.all(traffic.map((each) => each.stop()));
  const replies = traffic.flatMap((each) => each.replies);
  expect(traffic.flatMap((each) => each.failures)).toEqual([]);
  expect(replies.filter((reply) => outcomeOf(reply) !== 'success').map(({ raw }) => raw)).toEqual([]);
  const events = await acme.audited(replies.length);
  expect(events.map((event) => event.callId as string).sort()).toEqual(replies.map(callIdOf).sort());
  return events;
}
