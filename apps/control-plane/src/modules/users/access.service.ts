import { ToolgateError } from '@toolgate/contracts';
import { Service } from '../../container.ts';
import type { TenantContext, TenantTransaction } from '../../database/tenant-context.ts';
import { ConfigService } from '../config/config.service.ts';
import { SerialService } from '../serials/serial.service.ts';
import { describeUser, possibleAdmins } from './describe-user.ts';
import { UserRow } from './user.entity.ts';
import { AccountService } from './account.service.ts';
import { UserService } from './user.service.ts';
import type { DisableArgs, User } from './user.types.ts';

/** What admins do to people's access, and the guard that leaves the tenant an admin. */
@Service()
export class AccessService {
  constructor(
    private readonly serials: SerialService,
    private readonly configs: ConfigService,
    private readonly users: UserService,
    private readonly accounts: AccountService,
  ) {}

  disable(tenant: TenantContext, { user, force }: DisableArgs): Promise<User> {
    return this.serials.inTurn(tenant, async (tx) => {
      const { id } = await this.users.named(tx, user);
      const change = () => this.accounts.disable(tx, id);
      await this.keepingAnAdmin(tx, change, force);
      return this.users.get(tx, id);
    });
  }

  enable(tenant: TenantContext, who: string): Promise<User> {
    return this.serials.inTurn(tenant, async (tx) => {
      const { id, email, status, usesProvider } = await this.users.named(tx, who);
      if (status === 'disabled_at_provider') {
        const remedy = 'Once the provider lets them sign in to the console, they have access again.';
        throw new ToolgateError('INVALID_INPUT', `It was the identity provider that refused ${email}.`, remedy);
      }
      // The provider may have disabled them too in the meantime.
      await this.accounts.setStatus(tx, id, usesProvider ? 'unconfirmed' : 'active', ['disabled']);
      return this.users.get(tx, id);
    });
  }

  /** Refuses a change that takes the last admin's way in. Call it inside `SerialService.inTurn`. */
  async keepingAnAdmin<T>(tx: TenantTransaction, change: () => Promise<T>, force = false): Promise<T> {
    const guarded = !force && (await this.adminCanGetIn(tx));
    const result = await change();
    if (!guarded || (await this.adminCanGetIn(tx))) return result;
    throw new ToolgateError(
      'LAST_ADMIN',
      'After this no admin could sign in or use a key, and only the operator could let one back in.',
      'First give another admin a password or a key. To disable someone or revoke a key all the same, add --force.',
    );
  }

  private async adminCanGetIn(tx: TenantTransaction): Promise<boolean> {
    const { config } = await this.configs.current(tx);
    const able = await tx.db
      .createQueryBuilder(UserRow, 'person')
      .where(possibleAdmins(config))
      .andWhere(
        `status = 'active' AND (password_hash IS NOT NULL OR issuer = :issuer OR EXISTS (
           SELECT FROM keys WHERE user_id = person.id AND revoked_at IS NULL AND least(expires_at, retires_at, 'infinity') > now()))`,
        { issuer: config.identity?.issuer ?? '' },
      )
      .getMany();
    return able.some((row) => describeUser(row, config).role === 'admin');
  }
}
