import { ToolgateError } from '@toolgate/contracts';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { AuthChecker } from 'type-graphql';
import { Service } from '../container.ts';
import { Database } from '../database/database.ts';
import type { TenantContext } from '../database/tenant-context.ts';
import { bearerOf } from '../http/bearer.ts';
import { Browsers } from '../http/browser.ts';
import { ConfigService } from '../modules/config/config.service.ts';
import { KeyService } from '../modules/keys/key.service.ts';
import { OperatorService } from '../modules/operators/operator.service.ts';
import { SessionService } from '../modules/sessions/session.service.ts';
import { requireUnsuspended } from '../modules/tenants/suspension.ts';
import { UserService } from '../modules/users/user.service.ts';
import type { Principal } from './context.ts';
import { DatabaseShare } from './database-share.ts';
import { type Permission, permissionsOf } from './permissions.ts';
import { RequestRate } from './request-rate.ts';

@Service()
export class Authenticator {
  constructor(
    private readonly database: Database,
    private readonly operators: OperatorService,
    private readonly configs: ConfigService,
    private readonly keys: KeyService,
    private readonly users: UserService,
    private readonly sessions: SessionService,
    private readonly browsers: Browsers,
    private readonly share: DatabaseShare,
    private readonly rate: RequestRate,
  ) {}

  /** Counts the request too. It runs before the body is read, so that a stranger cannot make the server parse anything. */
  async admit(reply: FastifyReply, options?: { passive: boolean }): Promise<Principal> {
    const principal = await this.identify(reply.request, options);
    await this.rate.count(principal, reply);
    return principal;
  }

  async identify(request: FastifyRequest, options?: { passive: boolean }): Promise<Principal> {
    const session = request.headers.authorization ? undefined : await this.sessions.of(request, options);
    if (!session) return this.holderOf(bearerOf(request));
    this.browsers.requireOwnPage(request);
    const proof = request.headers['toolgate-step-up']?.toString();
    const details = { ip: request.ip, origin: this.browsers.originOf(request), proof };
    return { ...(await this.person(session.tenant, true)), session: { ...session, ...details } };
  }

  private async holderOf(key: string): Promise<Principal> {
    if (key.startsWith('tg_operator_') && (await this.operators.accepts(key))) {
      return { role: 'operator', permissions: permissionsOf(['operator']) };
    }
    const personal = await this.keys.findPersonal(key);
    if (personal) {
      const holder = await this.person(this.database.tenant(personal.tenantId, personal.userId), false);
      return { ...holder, sensitiveKey: personal.sensitive };
    }
    throw new ToolgateError(
      'UNAUTHENTICATED',
      key.startsWith('tg_agent_')
        ? "An agent's key works at a gateway, not at this API."
        : 'The key is unknown, expired or revoked.',
      'Use your personal key, or the operator key to manage tenants.',
    );
  }

  private async person(whose: TenantContext, signedIn: boolean): Promise<Principal> {
    const tenant = this.share.limit(whose);
    const { user, showsPeople } = await tenant.transaction(async (tx) => {
      await requireUnsuspended(tx);
      const { config } = await this.configs.current(tx);
      return { user: await this.users.active(tx, tenant.actor, config), showsPeople: !config.privacy.pseudonymous };
    });
    if (user?.role) return { role: user.role, permissions: permissionsOf(user.roles, signedIn), tenant, showsPeople };
    throw new ToolgateError(
      'UNAUTHENTICATED',
      'Your account has no role, or your identity provider has not confirmed it lately.',
      'Sign in to the console again, or ask an admin.',
    );
  }
}

export const checkPermissions: AuthChecker<Principal, Permission> = ({ context: { role, permissions } }, needed) => {
  const lacking = needed.find((permission) => !permissions.includes(permission));
  if (!lacking) return true;
  const remedies: Partial<Record<Permission, string>> = {
    'tenant:manage': 'Use the operator key that the control plane printed at its first start.',
    'account:secure': 'Sign in to the console. No key can do this.',
    'account:write': 'Sign in to the console, and do it on the Account page.',
  };
  const cause = lacking.startsWith('account:')
    ? 'comes with a signed-in session, not with this key'
    : `the ${role} role does not have`;
  throw new ToolgateError(
    'FORBIDDEN',
    `This needs the permission ${lacking}, which ${cause}.`,
    remedies[lacking] ?? "Ask one of the tenant's admins.",
  );
};
