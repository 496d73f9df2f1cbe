import type { TextOrSecret } from '@toolgate/contracts';
import { accessTokenOf, type SignedIn } from '../clients/oauth.ts';
import { connectOfficial, type OfficialClient, type OfficialClientKind } from '../clients/official.ts';
import { connectRaw, RawClient, type RawClientOptions, type Reply } from '../clients/raw.ts';
import { callIdOf } from '../clients/replies.ts';
import type { Json } from '../json-rpc.ts';
import { Owner } from '../owner.ts';
import { until } from '../until.ts';
import { Upstream } from '../upstream/upstream.ts';
import { type ControlPlaneAccess, sharedControlPlane, startControlPlane } from './control-plane.ts';
import { Gateway, type GatewayOptions } from './gateway.ts';
import type { Link } from './link.ts';
import { createTenant, type Tenant } from './tenant.ts';

/** toolgate.yaml without `tenant`. An upstream under `servers` stands for its `config()`. */
export type TestConfig = Json & { servers?: Record<string, Upstream | Json> };

export interface DeployOptions extends GatewayOptions {
  /** By default the test run's shared one or, where there is none, a new one. */
  plane?: ControlPlaneAccess;
  /** Makes the gateway reach the control plane through this. */
  link?: Link;
  /** Another release's program, for the gateway. */
  bin?: string;
}

/** `server` picks that server's own endpoint. */
type ClientOptions = Partial<RawClientOptions> & { server?: string };

const GATEWAY_NAME = 'main';
const defaultAgents = { ada: { scopes: ['*'] }, bob: { scopes: ['*'] } };

const serversOf = ({ servers = {} }: TestConfig): Record<string, Json> =>
  Object.fromEntries(
    Object.entries(servers).map(([alias, each]) => [alias, each instanceof Upstream ? each.config() : each]),
  );

/** As `--allow-command` takes it: each word quoted, and a secret by its name. */
export const commandLine = (command: TextOrSecret[]): string =>
  command.map((word) => JSON.stringify(typeof word === 'string' ? word : `\${${word.secret}}`)).join(' ');

const commandLinesOf = (config: TestConfig): string[] =>
  Object.values(serversOf(config)).flatMap(({ command }) => (command ? [commandLine(command as TextOrSecret[])] : []));

/** A tenant with a config in force on one gateway. Disposing of it also closes the clients that it connected. */
export class Deployment extends Owner {
  tenant!: Tenant;
  gateway!: Gateway;
  readonly #people = new Map<string, Promise<SignedIn>>();
  #config: TestConfig = { agents: defaultAgents };

  async start(
    config: TestConfig,
    { plane = sharedControlPlane(), link, bin, ...options }: DeployOptions,
  ): Promise<this> {
    this.tenant = await createTenant(plane ?? this.own(await startControlPlane()));
    await this.publish(config);
    const token = await this.tenant.enroll(GATEWAY_NAME);
    if (link) link.target = this.tenant.url;
    this.gateway = this.own(new Gateway());
    if (bin) this.gateway.bin = bin;
    await this.gateway.start({ token, controlPlaneUrl: link?.url, allowCommands: commandLinesOf(config), ...options });
    return this;
  }

  /** Replaces these top-level keys of the config, and returns its version without waiting for the gateway. */
  publish(changes: TestConfig): Promise<number> {
    Object.assign(this.#config, changes);
    return this.tenant.apply({ ...this.#config, servers: serversOf(this.#config) });
  }

  /** The same, and waits until it is in force. */
  async apply(changes: TestConfig): Promise<void> {
    const version = await this.publish(changes);
    await until(`config version ${version} to be in force`, async () => {
      const { configVersion, inSync } = await this.status();
      return inSync && configVersion === version;
    });
  }

  /** What the API says of the gateway. */
  async status() {
    return (await this.tenant.api.gateways.list().toArray()).find(({ name }) => name === GATEWAY_NAME)!;
  }

  /** By alias. */
  async health() {
    return Object.fromEntries((await this.status()).servers.map((health) => [health.server, health]));
  }

  /** A raw client that has done no handshake. */
  client(agent = 'ada', options: ClientOptions = {}): RawClient {
    return this.own(new RawClient(this.#access(agent, options)));
  }

  async connect(agent = 'ada', options: ClientOptions = {}): Promise<RawClient> {
    return this.own(await connectRaw(this.#access(agent, options)));
  }

  async connectOfficial(kind: OfficialClientKind, agent = 'ada', options: ClientOptions = {}): Promise<OfficialClient> {
    return this.own(await connectOfficial(kind, this.#access(agent, options)));
  }

  /** The tenant's authorization server. */
  get issuer(): string {
    return `${this.tenant.url}/oauth/${this.tenant.slug}`;
  }

  /** Where people sign in to this agent. */
  urlOf(agent: string): string {
    return new URL(`/agents/${agent}/mcp`, this.gateway.mcpUrl).href;
  }

  /** A console session of someone under `users`, made once. */
  person(user: string): Promise<SignedIn> {
    if (!this.#people.has(user)) this.#people.set(user, this.tenant.signIn(user));
    return this.#people.get(user)!;
  }

  /** Their access token. Pass it to a client as `key`. */
  async accessToken(user: string, agent: string, scope?: string): Promise<string> {
    return accessTokenOf(this.issuer, await this.person(user), agent, { resource: this.urlOf(agent), scope });
  }

  /** Waits until at least `count` events match. */
  audited(count: number, matches = (event: Json) => Boolean(event.callId)): Promise<Json[]> {
    return until(`${count} audit events`, async () => {
      const events = (await this.tenant.auditEvents()).filter(matches);
      return events.length >= count && events;
    });
  }

  async auditEventOf(reply: Reply): Promise<Json> {
    const callId = callIdOf(reply);
    if (!callId) throw new Error(`This reply names no call: ${reply.raw}`);
    return (await this.audited(1, (event) => event.callId === callId))[0]!;
  }

  #access(agent: string, { server, ...options }: ClientOptions): RawClientOptions {
    return { url: this.gateway.mcpUrl + (server ? `/${server}` : ''), key: this.tenant.agentKeys[agent], ...options };
  }
}

/** Unless told otherwise, agents `ada` and `bob` hold every scope, and the gateway may run the config's commands. */
export function deploy(config: TestConfig, options: DeployOptions = {}): Promise<Deployment> {
  const deployment = new Deployment();
  return deployment.orDispose(() => deployment.start(config, options));
}
