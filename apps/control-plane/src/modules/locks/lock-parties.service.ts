import { lockParties, ToolgateError } from '@toolgate/contracts';
import { Service } from '../../container.ts';
import type { TenantTransaction } from '../../database/tenant-context.ts';
import { AuditService } from '../audit/audit.service.ts';
import { ConfigService } from '../config/config.service.ts';
import { GrantService } from '../oauth/grant.service.ts';
import { UserService } from '../users/user.service.ts';
import type { Lock } from './lock.entity.ts';
import type { UnlockArgs } from './lock.types.ts';

type Party = (typeof lockParties)[number];
export type Parties = Pick<Lock, 'agent' | 'userId' | 'user' | 'client' | 'server'>;

/** A name that was left out by mistake must not come to mean everyone. */
function requireIntent(args: UnlockArgs): void {
  const named = lockParties.filter((party) => typeof args[party] === 'string');
  const empty = named.find((party) => !args[party]!.trim());
  if (empty) throw new ToolgateError('INVALID_INPUT', `The ${empty} is empty.`, 'Name one, or leave it out.');
  if (args.all === (named.length === 0)) return;
  throw new ToolgateError(
    'INVALID_INPUT',
    args.all ? `The whole tenant cannot be combined with the ${named[0]}.` : 'Nothing is named.',
    'Either name an agent, a user, a client or a server, or give `all` for the whole tenant.',
  );
}

/** Finds what the names in a lock stand for. */
@Service()
export class LockPartyService {
  constructor(
    private readonly configs: ConfigService,
    private readonly users: UserService,
    private readonly audit: AuditService,
    private readonly grants: GrantService,
  ) {}

  /** A name that matches nothing is kept as it is, since its lock may have outlived it. `unknown` lists such parties. */
  async resolve(tx: TenantTransaction, args: UnlockArgs): Promise<{ parties: Parties; unknown: Party[] }> {
    requireIntent(args);
    const { agent = null, user = null, client = null, server = null } = args;
    const { config } = await this.configs.current(tx);
    // Several can share an address, and the lock holds on that too.
    const [person] = user === null ? [] : await this.users.find(tx, user);
    const clientId = Object.entries(config.clients)
      .map(([name, { id = name }]) => ({ name, id }))
      .find(({ name, id }) => name === client || id === client)?.id;
    const known = {
      agent: agent !== null && Object.hasOwn(config.agents, agent),
      user: person !== undefined,
      client: clientId !== undefined || (client !== null && (await this.hasMet(tx, client))),
      server: server !== null && Object.hasOwn(config.servers, server),
    };
    return {
      parties: {
        agent,
        userId: person?.id ?? user,
        user: (person?.email ?? user)?.toLowerCase() ?? null,
        client: clientId ?? client,
        server,
      },
      unknown: lockParties.filter((party) => args[party] && !known[party]),
    };
  }

  /** A client outside the config is known by its grants, or else by its calls. */
  private async hasMet(tx: TenantTransaction, clientId: string): Promise<boolean> {
    if ((await this.grants.list(tx, { clientId, first: 1 })).nodes.length > 0) return true;
    return (await this.audit.list(tx, { clientId }, { first: 1 })).nodes.length > 0;
  }
}
