import { type StepUpMethod, stepUpMethods, ToolgateError } from '@toolgate/contracts';
import { z } from 'zod';
import type { ConsoleSession } from '../../api/context.ts';
import { Service } from '../../container.ts';
import type { TenantContext } from '../../database/tenant-context.ts';
import { notFound, parseInput } from '../../input.ts';
import { OwnChainService } from '../audit/own-chain/own-chain.service.ts';
import { recordingRefusal } from '../audit/own-chain/refusals.ts';
import { ConfigService } from '../config/config.service.ts';
import type { Session } from '../sessions/session.service.ts';
import { AttemptService } from '../sign-in/attempt.service.ts';
import { PasswordService } from '../sign-in/password.service.ts';
import { AccountService } from '../users/account.service.ts';
import { UserService } from '../users/user.service.ts';
import type { User } from '../users/user.types.ts';
import { CredentialService } from './credential.service.ts';
import { PasskeyMethod, passkeyProblemAt } from './methods/passkey.ts';
import { RecoveryCodeMethod } from './methods/recovery-codes.ts';
import { TotpMethod } from './methods/totp.ts';
import { addsMethod, purposeSchema } from './purposes.ts';
import { StepUpService } from './step-up.service.ts';
import type { AccountSecurity, StepUpArgs, StepUpCredential, StepUpProof } from './step-up.types.ts';

const nameSchema = z.string().trim().min(1, 'Give it a name').max(60, 'Use at most 60 characters');
const answerSchema = z.string().max(20_000, 'Use at most 20,000 characters');

/** Which methods a person has, and the way into each. */
@Service()
export class AccountSecurityService {
  constructor(
    private readonly configs: ConfigService,
    private readonly users: UserService,
    private readonly accounts: AccountService,
    private readonly attempts: AttemptService,
    private readonly credentials: CredentialService,
    private readonly proofs: StepUpService,
    private readonly passwords: PasswordService,
    private readonly totp: TotpMethod,
    private readonly passkeys: PasskeyMethod,
    private readonly recoveryCodes: RecoveryCodeMethod,
    private readonly log: OwnChainService,
  ) {}

  async describe(session: ConsoleSession, purpose: string): Promise<AccountSecurity> {
    const { allowed, usable, stored } = await this.methodsOf(session, purpose);
    const credentials = stored.filter(({ method }) => method !== 'recovery_code');
    const problem = passkeyProblemAt(session.origin);
    const passkeyProblem = problem && `${problem.message} ${problem.remedy}`;
    return { allowed, usable, credentials, recoveryCodes: stored.length - credentials.length, passkeyProblem };
  }

  async requireUsable(session: Session, method: StepUpMethod, purpose: string): Promise<void> {
    const { usable } = await this.methodsOf(session, parseInput(purposeSchema, purpose, 'purpose'));
    if (usable.includes(method)) return;
    throw new ToolgateError(
      'METHOD_UNAVAILABLE',
      `You have no ${method.replace('_', ' ')}, or your organisation does not allow it for this.`,
      usable.length > 0 ? `Use ${usable.join(' or ')}.` : 'Add a method on the Account page.',
    );
  }

  async prove(session: ConsoleSession, { purpose, method, ...args }: StepUpArgs): Promise<StepUpProof> {
    const answer = parseInput(answerSchema, args.answer, 'answer');
    await this.requireUsable(session, method, purpose);
    if (method === 'provider') {
      const remedy = 'Post the purpose to /auth/step-up/provider, and send the browser to the URL in the answer.';
      throw new ToolgateError('INVALID_INPUT', 'A sign-in at the provider takes no answer.', remedy);
    }
    const verifiers = { totp: this.totp, passkey: this.passkeys, recovery_code: this.recoveryCodes };
    await recordingRefusal<unknown>(
      () =>
        method === 'password'
          ? this.passwords.verifyOwn(session.tenant, answer, session.ip)
          : this.limited(session, method, () => verifiers[method].verify(session, answer, purpose)),
      (reason) => this.log.recordOrCount(session.tenant, { event: 'step_up.failed', method, purpose, reason }),
    );
    return this.proofs.issue(session, purpose, method);
  }

  async passkeyChallenge(session: ConsoleSession, purpose: string): Promise<object> {
    await this.requireUsable(session, 'passkey', purpose);
    return this.passkeys.challenge(session, purpose);
  }

  async addTotp(session: ConsoleSession) {
    return this.totp.begin(session, await this.labelForNew(session, 'totp'));
  }

  async addPasskey(session: ConsoleSession) {
    return this.passkeys.begin(session, await this.labelForNew(session, 'passkey'));
  }

  confirm(session: ConsoleSession, method: 'totp' | 'passkey', given: string, answer: string) {
    const name = parseInput(nameSchema, given, 'name');
    parseInput(answerSchema, answer, 'answer');
    const adder = method === 'totp' ? this.totp : this.passkeys;
    return this.limited(session, `new ${method}`, () => adder.confirm(session, name, answer));
  }

  async createRecoveryCodes(session: Session): Promise<string[]> {
    await this.requireAllowed(session, 'recovery_code');
    return this.recoveryCodes.replace(session);
  }

  async remove({ tenant }: Session, id: string): Promise<StepUpCredential> {
    const [removed] = await this.credentials.remove(tenant, { id });
    if (!removed) throw notFound('credential', id);
    return removed;
  }

  reset(tenant: TenantContext, who: string): Promise<User> {
    return tenant.transaction(async (tx) => {
      const user = await this.users.named(tx, who);
      await this.credentials.remove(tx, { userId: user.id });
      await this.accounts.announceOpened(tx, [user.id]);
      return user;
    });
  }

  private async methodsOf({ tenant, userId }: Session, purpose: string) {
    const allowed = (await this.configs.current(tenant)).config.stepUp.methods;
    const { hasPassword, usesProvider } = await this.users.get(tenant, userId);
    const stored = await this.credentials.list(tenant);
    const signIn = stepUpMethods.filter(
      (method) => (method === 'password' && hasPassword) || (method === 'provider' && usesProvider),
    );
    const held = [...signIn, ...stored.map(({ method }) => method)];
    const usable = stepUpMethods.filter((method) => allowed.includes(method) && held.includes(method));
    // Otherwise a tenant that allows only passkeys would leave nobody a way to add their first one.
    return { allowed, stored, usable: usable.length === 0 && addsMethod(purpose) ? signIn : usable };
  }

  private async requireAllowed({ tenant }: Session, method: StepUpMethod): Promise<void> {
    const { methods } = (await this.configs.current(tenant)).config.stepUp;
    if (methods.includes(method)) return;
    const message = `Your organisation does not allow ${method}.`;
    throw new ToolgateError('METHOD_UNAVAILABLE', message, `Use ${methods.join(' or ')}.`);
  }

  /** How the person's app or device lists this account. */
  private async labelForNew(session: Session, method: StepUpMethod): Promise<string> {
    await this.requireAllowed(session, method);
    await this.credentials.requireRoom(session.tenant, method);
    const { email } = await this.users.get(session.tenant, session.userId);
    return `${email} (${(await this.configs.current(session.tenant)).config.tenant})`;
  }

  /** A count for each method, so that a right answer to one forgives no guesses at another. */
  private limited<T>({ userId, ip }: ConsoleSession, what: string, guess: () => Promise<T>): Promise<T> {
    return this.attempts.limited(`${what} of ${userId}`, ip, guess);
  }
}
