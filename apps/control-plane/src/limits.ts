import { MAX_ITEMS_PER_KIND } from '@toolgate/contracts';
import { MAX_PAGE_SIZE } from './api/limits.ts';

/** What the operator allows each client of the control plane. */
export class Limits {
  readonly requestBytes: number;
  /** Deep enough for the usual introspection query. */
  readonly queryDepth: number;
  readonly queryCost: number;
  readonly pageSize: number;
  /** Of each kind, in one server's report. */
  readonly serverItems: number;
  /** For each key or signed-in person, on each replica. */
  readonly requestsPerSecond: number;
  /** Wrong guesses at one account in 15 minutes. One address may make five times as many. */
  readonly signInAttempts: number;

  constructor({
    requestBytes = 8 * 2 ** 20,
    queryDepth = 16,
    queryCost = 100_000,
    pageSize = MAX_PAGE_SIZE,
    serverItems = MAX_ITEMS_PER_KIND,
    requestsPerSecond = 200,
    signInAttempts = 10,
  }: Partial<Limits> = {}) {
    this.requestBytes = requestBytes;
    this.queryDepth = queryDepth;
    this.queryCost = queryCost;
    this.pageSize = pageSize;
    this.serverItems = serverItems;
    this.requestsPerSecond = requestsPerSecond;
    this.signInAttempts = signInAttempts;
  }
}
