import { type Owner, startOAuthServer, startUpstream } from '@toolgate/testkit';
import { startReceiver } from '@toolgate/testkit/receivers';

export type StandIns = Awaited<ReturnType<typeof startStandIns>>;

/** What the control plane calls: a webhook, and a server at which people connect their own accounts. */
export async function startStandIns(owner: Owner) {
  const hook = owner.own(await startReceiver());
  const oauth = owner.own(await startOAuthServer());
  const notes = owner.own(await startUpstream({ intercept: oauth.protect }));
  return { hook, oauth, notes };
}
