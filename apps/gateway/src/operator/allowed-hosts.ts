import { portOf, ToolgateError } from '@toolgate/contracts';
import { matches } from '@toolgate/policy';

/** Whether an `--allow-host` names this host, alone or with this port. */
export const namesHost = (allowHosts: string[], host: string, port: number | string): boolean =>
  allowHosts.some((allowed) => [host, `${host}:${port}`].some((name) => matches(allowed.toLowerCase(), name)));

/** The operator's `--allow-host` options. Without any, every host is allowed but none is named. */
export class AllowedHosts {
  constructor(private readonly allowHosts: string[]) {}

  names(url: URL): boolean {
    return namesHost(this.allowHosts, url.hostname.toLowerCase(), portOf(url));
  }

  allows(url: URL): boolean {
    return this.allowHosts.length === 0 || this.names(url);
  }

  check(url: URL): void {
    if (this.allows(url)) return;
    const remedy = `Start the gateway with --allow-host ${url.hostname}.`;
    throw new ToolgateError('HOST_NOT_ALLOWED', `The host ${url.hostname} is not allowed on this gateway.`, remedy);
  }
}
