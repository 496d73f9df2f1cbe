import { displayName, endpointOfResource, narrowingOf, type RegisteredItem, ToolgateError } from '@toolgate/contracts';
import { type Caller, maySee, type Policy, riskRank } from '@toolgate/policy';
import { Service } from '../../container.ts';
import type { TenantContext, TenantTransaction } from '../../database/tenant-context.ts';
import { ItemService } from '../registry/item.service.ts';
import { UserService } from '../users/user.service.ts';
import type {
  AuthorizationDecision,
  AuthorizationRequest,
  DecisionArgs,
  OfferedAgent,
} from './authorization-request.types.ts';
import { GrantService } from './grant.service.ts';
import { lifetimes, secondsAhead } from './lifetimes.ts';
import { RecordService } from './record.service.ts';
import { TokenAccessService } from './token-access.service.ts';

const MAX_TOOLS_SHOWN = 100;
const MAX_OFFERS = 50;

/** The part of oidc-provider's record of a waiting request that is read and written here. */
interface Interaction {
  params: { client_id: string; redirect_uri: string; resource: string; scope: string };
  prompt: { details: { clientName?: string } };
  returnTo: string;
  result?: { login?: { accountId: string }; consent?: { grantId: string }; error?: string; error_description?: string };
}

/** Those that are approved and classified, the riskiest first. */
function toolsOf(policy: Policy, items: RegisteredItem[]) {
  const tools = items.flatMap((item) => {
    const classified = item.kind === 'tool' && item.pin && policy.classify(item.server, item.kind, item.name);
    return classified ? { name: displayName(item), entry: classified.entry } : [];
  });
  return tools.sort((a, b) => riskRank(b.entry.risk) - riskRank(a.entry.risk) || a.name.localeCompare(b.name));
}

function offerOf({ agent, grants }: Caller, all: ReturnType<typeof toolsOf>): OfferedAgent {
  const visible = all.filter(({ entry }) => maySee(grants, entry));
  const tools = visible.slice(0, MAX_TOOLS_SHOWN).map(({ name, entry }) => ({ name, risk: entry.risk }));
  return { name: agent.name, toolCount: visible.length, tools };
}

/** Shows a person what a client asks for, and records their answer. */
@Service()
export class AuthorizationRequestService {
  constructor(
    private readonly records: RecordService,
    private readonly access: TokenAccessService,
    private readonly grants: GrantService,
    private readonly users: UserService,
    private readonly items: ItemService,
  ) {}

  describe(tenant: TenantContext, id: string): Promise<AuthorizationRequest> {
    return tenant.transaction(async (tx) => this.present(tx, await this.waiting(tx, id)));
  }

  decide(tenant: TenantContext, { id, agent }: DecisionArgs): Promise<AuthorizationDecision> {
    return tenant.transaction(async (tx) => {
      const request = await this.waiting(tx, id);
      const result = agent
        ? await this.allow(tx, request, agent)
        : { error: 'access_denied', error_description: 'The person did not allow it.' };
      await this.records.save(tx, 'Interaction', id, { ...request, result }, lifetimes.request);
      return { continueAt: request.returnTo };
    });
  }

  /** Whether the request has been denied, or allowed by this very person. */
  async mayResume(tenant: TenantContext, id: string, userId: string | undefined): Promise<boolean> {
    const { login, error } = (await this.records.find<Interaction>(tenant, 'Interaction', id))?.payload.result ?? {};
    return login ? login.accountId === userId : error !== undefined;
  }

  /** The first answer stands, also when two arrive together. */
  private async waiting(tx: TenantTransaction, id: string): Promise<Interaction> {
    await tx.lock(`consent ${tx.tenantId} ${id}`);
    const request = (await this.records.find<Interaction>(tx, 'Interaction', id))?.payload;
    if (request && !request.result) return request;
    throw new ToolgateError(
      'NOT_FOUND',
      'This request has expired, or has been answered already.',
      'Go back to your app and connect again.',
    );
  }

  private async allow(tx: TenantTransaction, request: Interaction, agent: string): Promise<Interaction['result']> {
    const { offers, clientId, clientName } = await this.present(tx, request);
    if (!offers.some(({ name }) => name === agent)) {
      const remedy = "Ask an admin to add you to the agent's users.";
      throw new ToolgateError('NOT_ALLOWED', 'This agent does not act for you through this client.', remedy);
    }
    const { resource, scope } = request.params;
    const terms = { clientId, clientName, agent, userId: tx.actor, resource, scope };
    const grant = await this.grants.create(tx, { ...terms, expiresAt: secondsAhead(lifetimes.request) });
    return { login: { accountId: tx.actor }, consent: { grantId: grant.id } };
  }

  private async present(tx: TenantTransaction, { params, prompt }: Interaction): Promise<AuthorizationRequest> {
    const policy = await this.access.policy(tx);
    const { agents, clients, servers } = policy.config;
    const { agent, server } = endpointOfResource(params.resource) ?? {};
    const [clientId, tokenScopes] = [params.client_id, narrowingOf(params.scope)];
    const person = await this.users.facts(tx, tx.actor);
    const callers = (agent === undefined ? Object.keys(agents) : [agent]).flatMap(
      (name) => (person && policy.caller({ agent: name, person, clientId, tokenScopes })) ?? [],
    );
    const tools = toolsOf(policy, await this.items.cached(tx, server === undefined ? Object.keys(servers) : [server]));
    const listedAs = Object.keys(clients).find((name) => (clients[name]!.id ?? name) === clientId);
    return {
      clientId,
      clientName: listedAs ?? prompt.details.clientName ?? 'An unnamed app',
      clientIsKnown: listedAs !== undefined,
      redirectUri: params.redirect_uri,
      scopes: tokenScopes,
      agent,
      offers: callers.slice(0, MAX_OFFERS).map((caller) => offerOf(caller, tools)),
    };
  }
}
