import { ToolgateError, withinSchema } from '@toolgate/contracts';
import { Service } from '../../container.ts';
import { Database } from '../../database/database.ts';
import type { TenantContext, TenantTransaction } from '../../database/tenant-context.ts';
import { createTenantToken, readTenantToken } from '../../http/tenant-token.ts';
import { fromNow, mailAddress, parseInput } from '../../input.ts';
import { OutboxService } from '../outbox/outbox.service.ts';
import { SerialService } from '../serials/serial.service.ts';
import { requireUnsuspended } from '../tenants/suspension.ts';
import { AccessService } from '../users/access.service.ts';
import { AccountService } from '../users/account.service.ts';
import { UserService } from '../users/user.service.ts';
import type { Invitation, InviteArgs } from './invitation.types.ts';
import { PasswordService, type Proof } from './password.service.ts';

const refusal = (message: string, remedy: string) => new ToolgateError('INVALID_INPUT', message, remedy);
const unusable = () =>
  new ToolgateError(
    'INVALID_TOKEN',
    'This link was used, replaced or cut short, or has expired.',
    'Ask an admin for a new one.',
  );

@Service()
export class InvitationService {
  constructor(
    private readonly database: Database,
    private readonly serials: SerialService,
    private readonly users: UserService,
    private readonly accounts: AccountService,
    private readonly access: AccessService,
    private readonly passwords: PasswordService,
    private readonly outbox: OutboxService,
  ) {}

  invite(tenant: TenantContext, args: InviteArgs, publicUrl: string): Promise<Invitation> {
    const expiresAt = fromNow(args.expiresIn ?? '7d', 'lifetime');
    const { token, hash } = createTenantToken(tenant.tenantId);
    return this.serials.inTurn(tenant, async (tx) => {
      const userId = await this.invitee(tx, args);
      await this.accounts.announceOpened(tx, [userId]);
      await tx.rows(
        `INSERT INTO invitations (user_id, epoch, hash, expires_at) SELECT id, epoch, $2, $3 FROM users WHERE id = $1
         ON CONFLICT (tenant_id, user_id) DO UPDATE SET epoch = excluded.epoch, hash = $2, expires_at = $3`,
        [userId, hash, expiresAt],
      );
      // Browsers do not send a fragment, so the token stays out of proxies' logs.
      const url = `${publicUrl}/invitation#${token}`;
      const user = await this.users.get(tx, userId);
      // Someone who invites themselves has the link already.
      const toUserIds = user.emailVerified && userId !== tx.actor ? [userId] : [];
      const mailed = await this.outbox.enqueue(tx, {
        type: 'user.invited',
        subject: 'Set your password for Toolgate',
        lines: [
          `An admin invites you to sign in as ${user.email}.`,
          `The link works once, until ${expiresAt.toUTCString()}.`,
        ],
        url,
        data: {},
        toUserIds,
        expiresAt,
      });
      return { url, expiresAt, user, mailed };
    });
  }

  async open(token: string): Promise<Proof & { tenant: TenantContext; email: string }> {
    const presented = readTenantToken(token);
    if (!presented) throw unusable();
    const [found] = await this.database.tenant(presented.tenantId, 'system').transaction((tx) =>
      tx.rows<Proof & { email: string }>(
        `SELECT id AS "userId", users.epoch, email FROM invitations JOIN users ON id = user_id
         WHERE hash = $1 AND expires_at > now() AND invitations.epoch = users.epoch`,
        [presented.hash],
      ),
    );
    if (!found) throw unusable();
    const tenant = this.database.tenant(presented.tenantId, found.userId);
    await requireUnsuspended(tenant);
    return { ...found, tenant };
  }

  async accept(token: string, password: string): Promise<Proof & { tenant: TenantContext }> {
    const { tenant, ...invited } = await this.open(token);
    const proof = await this.passwords.set(tenant, invited, password);
    if (!proof) throw unusable();
    return { ...proof, tenant };
  }

  private async invitee(tx: TenantTransaction, { user: who, role, within: given }: InviteArgs): Promise<string> {
    const within = given ? parseInput(withinSchema, given, 'list under within') : null;
    const found = (await this.users.find(tx, who)).filter(({ id, emailVerified }) => emailVerified || id === who);
    if (found.length === 0) {
      return this.accounts.create(tx, {
        origin: 'invitation',
        email: parseInput(mailAddress, who, 'address'),
        role: role ?? 'employee',
        within,
      });
    }

    const user = found.length === 1 ? found[0]! : await this.users.named(tx, who);
    if (user.status !== 'active') throw refusal(`${user.email} has no access at present.`, 'Enable them first.');
    if (user.usesProvider && user.id !== tx.actor) {
      throw refusal(
        `${user.email} signs in through the identity provider, which a password would bypass.`,
        'Send them the address of the console.',
      );
    }
    if ((!role || role === user.role) && !within) return user.id;
    if (user.name !== null)
      throw refusal(`The config sets the access of ${user.name}.`, 'Change it there, and invite them without a role.');
    if (user.origin === 'first_admin')
      throw refusal('The first admin stays an admin.', 'Invite them without a role, or disable them.');
    await this.access.keepingAnAdmin(tx, () =>
      this.accounts.setRole(tx, user.id, { role: role ?? user.role, within: within ?? user.within }),
    );
    return user.id;
  }
}
