import { ToolgateError } from '@toolgate/contracts';
import { Service } from '../../container.ts';
import type { TenantContext } from '../../database/tenant-context.ts';
import { OwnChainService } from '../audit/own-chain/own-chain.service.ts';
import { SupersededService } from '../recovery/superseded.service.ts';
import { SerialService } from '../serials/serial.service.ts';
import { UserService } from '../users/user.service.ts';
import { AttemptService } from './attempt.service.ts';
import { hashNewPassword, isPassword } from './password-hash.ts';

/** Who has proved themselves, and in which epoch of their account. */
export interface Proof {
  userId: string;
  epoch: number;
}

const wrongPassword = (what = 'The address or the password') =>
  new ToolgateError('WRONG_PASSWORD', `${what} is wrong.`, 'Try again, or ask an admin for a new invitation.');

/** In ASCII only, so that no two spellings reach one account with a count each. */
const fold = (email: string) => email.replace(/[^!-~]/g, '?').toLowerCase();
const accountOf = ({ tenantId }: TenantContext, email: string) => `${tenantId} ${fold(email)}`;

@Service()
export class PasswordService {
  constructor(
    private readonly users: UserService,
    private readonly attempts: AttemptService,
    private readonly log: OwnChainService,
    private readonly serials: SerialService,
    private readonly superseded: SupersededService,
  ) {}

  /** An unknown address is counted and answered like a wrong password. */
  verify(tenant: TenantContext, email: string, password: string, ip: string, onlyId?: string): Promise<Proof> {
    return this.attempts.limited(accountOf(tenant, email), ip, async () => {
      // The first admin may share an address with a user of the config.
      const accounts = await tenant.transaction((tx) =>
        tx.rows<Proof & { stored: string }>(
          `SELECT id AS "userId", epoch, password_hash AS stored FROM users
           WHERE lower(email) = $1 AND password_hash IS NOT NULL AND id = coalesce($2, id) ORDER BY id`,
          [fold(email), onlyId],
        ),
      );
      for (const account of accounts.length > 0 ? accounts : [undefined]) {
        if ((await isPassword(password, account?.stored)) && account)
          return { userId: account.userId, epoch: account.epoch };
      }
      throw wrongPassword(onlyId ? 'The password' : undefined);
    });
  }

  /** The id of the account that a password for this address is tried at, if there is one. */
  async holderOf(tenant: TenantContext, email: string): Promise<string | null> {
    const [holder] = await tenant.transaction((tx) =>
      tx.rows<{ id: string }>(
        'SELECT id FROM users WHERE lower(email) = $1 ORDER BY password_hash IS NULL, id LIMIT 1',
        [fold(email)],
      ),
    );
    return holder?.id ?? null;
  }

  /** Checks the password of someone who is signed in. Wrong ones count with those at sign-in. */
  async verifyOwn(tenant: TenantContext, password: string, ip: string): Promise<Proof> {
    const { email } = await this.users.get(tenant, tenant.actor);
    return this.verify(tenant, email, password, ip, tenant.actor);
  }

  async change(tenant: TenantContext, current: string, password: string, ip: string): Promise<Proof> {
    const changed = await this.set(tenant, await this.verifyOwn(tenant, current, ip), password);
    if (!changed) throw wrongPassword();
    return changed;
  }

  /** Starts a new epoch, which ends the person's sessions and invitation. Undefined if the proof's epoch is over. */
  async set(tenant: TenantContext, { userId, epoch }: Proof, password: string): Promise<Proof | undefined> {
    const { email, hasPassword } = await this.users.get(tenant, userId);
    const stored = await hashNewPassword(password, email);
    const changed = await this.serials.inTurn(tenant, async (tx) => {
      const [proof] = await tx.rows<Proof>(
        `UPDATE users SET password_hash = $3, epoch = epoch + 1 WHERE id = $1 AND epoch = $2 RETURNING id AS "userId", epoch`,
        [userId, epoch, stored],
      );
      if (!proof) return undefined;
      if (hasPassword) await this.superseded.note(tx, 'password', [userId]);
      await this.log.record(tx, { event: 'user.password.set', userId });
      return proof;
    });
    if (changed) await this.attempts.forgive(accountOf(tenant, email));
    return changed;
  }
}
