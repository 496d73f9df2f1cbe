import { ToolgateError } from '@toolgate/contracts';
import type { FastifyReply } from 'fastify';
import { Service } from '../../../container.ts';
import { failureOf } from '../../../failure.ts';
import { Runtime } from '../../../runtime.ts';
import { type Session, SessionService } from '../../sessions/session.service.ts';
import { BrowserFlow, type Pending } from '../../sign-in/provider/browser-flow.ts';
import { ProviderService } from '../../sign-in/provider/provider.service.ts';
import { TenantService } from '../../tenants/tenant.service.ts';
import { ProviderAccountService } from '../../users/provider-account.service.ts';
import { StepUpService } from '../step-up.service.ts';
import type { StepUpProof } from '../step-up.types.ts';

const MAX_LAG_SECONDS = 30;

/** Whether the provider says that the person signed in since `since`. It goes by the provider's own clock. */
export function signedInSince({ iat, auth_time }: { iat: number; auth_time?: number }, since: number): boolean {
  // Entra ID backdates its tokens by minutes.
  const providerNow = Math.max(iat, Date.now() / 1000 - MAX_LAG_SECONDS);
  return auth_time !== undefined && providerNow - auth_time <= Math.ceil((Date.now() - since) / 1000);
}

/** A fresh sign-in at the tenant's identity provider. */
@Service()
export class ProviderMethod {
  constructor(
    private readonly runtime: Runtime,
    private readonly sessions: SessionService,
    private readonly tenants: TenantService,
    private readonly providerAccounts: ProviderAccountService,
    private readonly provider: ProviderService,
    private readonly flow: BrowserFlow,
    private readonly proofs: StepUpService,
  ) {}

  /** Returns where to send the browser. */
  async begin(session: Session, reply: FastifyReply, purpose: string, next: string): Promise<string> {
    const { slug } = await this.tenants.own(session.tenant);
    const client = await this.provider.clientOf(session.tenant);
    const { url, challenge } = await client.begin(this.flow.redirectUri(reply.request, slug), { afresh: true });
    const stepUp = { session: session.id, purpose, since: Date.now() };
    this.flow.keepPending(reply, { ...challenge, slug, next, stepUp });
    return url;
  }

  /** Leaves the proof, or the reason why there is none, for the page that the person goes back to. */
  async comeBack(reply: FastifyReply, callback: URL, pending: Pending): Promise<void> {
    const outcome = await this.verify(reply, callback, pending).catch((error: unknown) => {
      const { code, message, remedy } = failureOf(error, this.runtime.log);
      return { code, message, remedy };
    });
    this.flow.keep(reply, 'step_up', outcome);
  }

  outcome(reply: FastifyReply): object | undefined {
    return this.flow.take(reply, 'step_up');
  }

  private async verify(reply: FastifyReply, callback: URL, pending: Pending): Promise<StepUpProof> {
    const begun = pending.stepUp!;
    const session = await this.sessions.of(reply.request);
    if (session?.id !== begun.session)
      throw new ToolgateError('INVALID_TOKEN', 'The session that began this has ended.', 'Start again.');
    const client = await this.provider.clientOf(session.tenant);
    const claims = (await client.finish(callback, pending)).claims()!;
    if (
      !(await this.providerAccounts.isLinkedTo(session.tenant, { issuer: client.identity.issuer, subject: claims.sub }))
    ) {
      const message = 'You signed in at the identity provider as someone else.';
      throw new ToolgateError('WRONG_ACCOUNT', message, 'Try again with the account that you use here.');
    }
    if (!signedInSince(claims, begun.since)) {
      throw new ToolgateError(
        'STALE_SIGN_IN',
        'The identity provider did not say that you signed in just now.',
        'Use another method. An admin should check that the provider honours max_age and sends auth_time.',
      );
    }
    return this.proofs.issue(session, begun.purpose, 'provider');
  }
}
