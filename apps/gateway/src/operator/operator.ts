import { join, resolve } from 'node:path';
import {
  type Bundle,
  commandLineOf,
  type Config,
  type DestinationConfig,
  isSandboxed,
  messageOf,
  type OAuthClientConfig,
  oauthClientsOf,
  type SecretUse,
  secretUsesOf,
  type ServerConfig,
  ToolgateError,
  withSecrets,
} from '@toolgate/contracts';
import { decodeJwt } from 'jose';
import type { GatewaySettings } from '../settings.ts';
import { checkCommand } from './allowed-commands.ts';
import { AllowedHosts } from './allowed-hosts.ts';
import { type DeliveryTerms, placeOf, secretUsesAt } from './delivery-terms.ts';
import { type Destination, destinationOf, type HttpDestination } from './destination.ts';
import type { GroupKey } from './group-key.ts';
import { sandboxTermsOf } from './sandbox-terms.ts';
import { SecretBindings } from './secret-bindings.ts';
import { Secrets } from './secrets.ts';

/** The operator's say in where the gateway's OAuth clients send what. Each check throws a `ToolgateError`. */
export interface TokenGuard {
  checkHost(url: URL): void;
  /** For a token endpoint that metadata named, and not the config. */
  checkDiscovered(client: OAuthClientConfig, tokenUrl: string): void;
  checkExchange(providerToken: string, tokenUrl: string): void;
}

const endpointsOf = (server: ServerConfig): URL[] =>
  oauthClientsOf(server).flatMap(({ issuer, tokenUrl = issuer }) => (tokenUrl ? new URL(tokenUrl) : []));

const secretNamesOf = (server: ServerConfig): string[] => {
  const names: string[] = [];
  withSecrets(server, ({ secret }) => String(names.push(secret)));
  return names;
};

const rebind = (secret: string) => `If this change is meant, restart the gateway once with --rebind-secret ${secret}.`;

/** The on-prem operator's last word on what a bundle may start, reach and send. */
export class Operator {
  readonly #hosts: AllowedHosts;
  readonly #secrets: Secrets;
  readonly #bindings: SecretBindings;
  #ownServers: ServerConfig[] = [];
  #ownDestinations: DestinationConfig[] = [];

  constructor(
    private readonly settings: GatewaySettings,
    private readonly groupKey: GroupKey,
  ) {
    this.#hosts = new AllowedHosts(settings.allowHosts);
    this.#secrets = new Secrets(settings.secretsDir ?? join(settings.dataDir, 'secrets'), groupKey.sealing);
    this.#bindings = new SecretBindings(join(settings.dataDir, 'secret-bindings.json'), settings.rebindSecrets);
  }

  /** Read for each bundle, so that editing the file and applying it needs no restart. */
  async readOwnConfig(): Promise<void> {
    const { trustedConfig, log } = this.settings;
    if (!trustedConfig) return;
    const { readTrustedConfig } = await import('./trusted-config.ts');
    const file = await readTrustedConfig(trustedConfig);
    if (!file.ok)
      return log.warn({ file: trustedConfig }, 'The trusted config cannot be read; its last good version still counts');
    this.#ownServers = Object.values(file.config.servers);
    this.#ownDestinations = Object.values(file.config.notifications).filter(({ group }) => group);
  }

  unseal(secrets: Bundle['secrets']): Promise<void> {
    return this.#secrets.unseal(secrets);
  }

  /** The returned function gives a value that changes with these servers' local secrets. */
  watchSecrets(servers: Record<string, ServerConfig>): () => string | undefined {
    const names = [...new Set(Object.values(servers).flatMap(secretNamesOf))];
    return () => this.#secrets.versionOf(names);
  }

  /** What a connector seals one caller's cursors with. Every gateway of the group gives the same. */
  cursorKeyOf(server: string, callerId: string): string {
    return this.groupKey.cursors.of(`${server} ${callerId}`);
  }

  guardOf({ url }: HttpDestination): TokenGuard {
    return {
      checkHost: (address) => this.#hosts.check(address),
      checkDiscovered: ({ clientSecret: { secret }, issuer = url }, tokenUrl) => {
        const use = {
          secret: `${secret} found through ${new URL(issuer).origin}`,
          destination: new URL(tokenUrl).origin,
        };
        this.#bindings.bind([use], []);
        if (this.#bindings.allows(use)) return;
        const message = `The secret ${secret} is bound to another token endpoint than ${use.destination}.`;
        throw new ToolgateError('SECRET_BOUND', message, rebind(secret));
      },
      checkExchange: (providerToken, tokenUrl) => this.#checkExchange(providerToken, new URL(tokenUrl)),
    };
  }

  /** For each server, how to reach it, or why it stays off. */
  admit(servers: Record<string, ServerConfig>): Map<string, Destination | string> {
    const admitted = new Map<string, Destination | string>();
    for (const [alias, config] of Object.entries(servers)) {
      try {
        admitted.set(alias, this.#destinationOf(config));
      } catch (error) {
        admitted.set(alias, error instanceof ToolgateError ? `${error.message} ${error.remedy}` : messageOf(error));
      }
    }
    const running = Object.entries(servers).filter(([alias]) => typeof admitted.get(alias) !== 'string');
    // A sealed secret carries its own binding.
    const usesOf = (config: ServerConfig) => secretUsesOf(config).filter(({ secret }) => this.#secrets.local(secret));
    this.#bind(running.flatMap(([, config]) => usesOf(config)));
    for (const [alias, config] of running) {
      const { secret } = usesOf(config).find((use) => !this.#bindings.allows(use)) ?? {};
      if (secret) admitted.set(alias, `The secret ${secret} is bound to another destination. ${rebind(secret)}`);
    }
    return admitted;
  }

  /** Binds the local secrets of the destinations that this gateway delivers to. */
  bindDestinations(all: Config['notifications']): void {
    const isAllowed = (to: DestinationConfig) =>
      !('url' in to) || typeof to.url !== 'string' || this.#hosts.allows(new URL(to.url));
    const uses = Object.values(all).filter(isAllowed).flatMap(secretUsesAt);
    this.#bind(uses.filter(({ secret }) => this.#secrets.local(secret)));
  }

  /**
   * A bundle alone opens no way into this network: the operator has set a secret for the destination, or has named it.
   * A sealed value does not count, since the control plane can seal one too.
   */
  termsFor(destination: DestinationConfig, all: Config['notifications']): DeliveryTerms {
    // A secret's file may have come since the bundle did.
    this.bindDestinations(all);
    const uses = secretUsesAt(destination);
    const isVouched = uses.length > 0 || this.#ownDestinations.some((own) => placeOf(own) === placeOf(destination));
    const read = (name: string) => this.#secrets.requireLocal(name);
    return {
      secret: read,
      admit: (url) => {
        this.#hosts.check(url);
        for (const { secret } of uses.filter((use) => !this.#bindings.allows(use))) {
          read(secret);
          throw new ToolgateError(
            'SECRET_BOUND',
            `The secret ${secret} is bound to another destination.`,
            rebind(secret),
          );
        }
        if (isVouched || this.#hosts.names(url)) return;
        throw new ToolgateError(
          'HOST_NOT_ALLOWED',
          `The gateway's operator has neither set a secret for this destination nor named ${url.hostname}.`,
          `Start the gateway with --allow-host for ${url.hostname} and each other host that it needs.`,
        );
      },
    };
  }

  #bind(uses: SecretUse[]): void {
    const own = [...this.#ownServers.flatMap(secretUsesOf), ...this.#ownDestinations.flatMap(secretUsesAt)];
    this.#bindings.bind(uses, own);
  }

  #destinationOf(config: ServerConfig): Destination {
    if (config.command) checkCommand(config, this.#ownLike(config), this.settings);
    const destination = destinationOf(config, this.#secrets, resolve(this.settings.serversDir ?? '.'));
    if (destination.kind === 'http') this.#hosts.check(new URL(destination.url));
    else for (const url of destination.reaches ?? []) this.#hosts.check(new URL(url));
    for (const url of endpointsOf(config)) this.#hosts.check(url);
    if (destination.kind === 'http' || !isSandboxed(config)) return destination;
    return { ...destination, sandbox: sandboxTermsOf(config, this.#ownLike(config), this.settings, destination.cwd) };
  }

  #ownLike(config: ServerConfig): ServerConfig[] {
    return this.#ownServers.filter((own) => commandLineOf(own) === commandLineOf(config));
  }

  /** A bundle alone cannot have callers' own tokens sent to anyone but their issuer. */
  #checkExchange(providerToken: string, url: URL): void {
    const { iss = '' } = decodeJwt(providerToken);
    const trusted = [...this.#ownServers.flatMap(endpointsOf), ...(URL.canParse(iss) ? [new URL(iss)] : [])];
    if (this.#hosts.names(url) || trusted.some(({ origin }) => origin === url.origin)) return;
    throw new ToolgateError(
      'HOST_NOT_ALLOWED',
      `${url.origin} did not issue the caller's token.`,
      `To exchange it there all the same, start the gateway with --allow-host for ${url.hostname} and each other host that it needs.`,
    );
  }
}
