import {
  FORMAT,
  type GrantRequest,
  type GrantResponse,
  grantResponse,
  providerKeysResponse,
  subjectResponse,
  type SubjectResponse,
} from '@toolgate/contracts';
import type { Connection } from './connection.ts';
import type { Poller } from './poller.ts';

/** Long enough for the control plane to refresh a token. */
const GRANT_TIMEOUT_MS = 20_000;
/** A caller is waiting for the answer. */
const ASK_MS = 5_000;

/** Asks the control plane who is behind a token, and for people's own tokens at servers. */
export class PeopleClient {
  /** As of the latest lease. */
  endedGrants = new Set<string>();

  constructor(
    private readonly connection: Connection,
    private readonly poller: Poller,
  ) {}

  isGrantEnded(grantId: string): boolean {
    return this.endedGrants.has(grantId);
  }

  async requestGrant(body: GrantRequest): Promise<GrantResponse> {
    const bearer = await this.connection.proof();
    return this.connection.client.post('grant', { body, answer: grantResponse, bearer, timeoutMs: GRANT_TIMEOUT_MS });
  }

  async resolveSubject(token: string): Promise<SubjectResponse> {
    const request = { body: { format: FORMAT, token }, answer: subjectResponse, timeoutMs: ASK_MS };
    return this.connection.client.post('subject', { ...request, bearer: await this.connection.proof() });
  }

  /** Resolves once a bundle with the identity provider's present keys is in force, or after a short wait. */
  async refreshProviderKeys(): Promise<void> {
    const { connection, poller } = this;
    const request = { body: { format: FORMAT }, answer: providerKeysResponse, timeoutMs: ASK_MS };
    const { serial } = await connection.client.post('providerKeys', { ...request, bearer: await connection.proof() });
    await connection.until(() => (poller.seenSerial ?? 0) >= serial, ASK_MS);
  }
}
