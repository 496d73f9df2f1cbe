import { hash, randomUUID } from 'node:crypto';
import {
  type BudgetRequest,
  budgetResponse,
  type ApprovalOpening,
  catalogResponse,
  collectedHandovers,
  type DiscoveredItem,
  type EnrollResponse,
  enrollResponse,
  FEATURES,
  FORMAT,
  type GatewayStatus,
  type Handover,
  type OpenedApproval,
  openedApproval,
  type Outcome,
  type PollRequest,
  pollResponse,
  spanResponse,
  subjectResponse,
  syncFailure,
  type TracedCall,
  syncPaths,
  ToolgateError,
  VERSION,
} from '@toolgate/contracts';
import {
  createPrivateKey,
  decodeEnrollmentToken,
  type PrivateKey,
  peekAtSuccession,
  publicKeyOf,
  signedBundle,
  signedLease,
  signedProof,
  signedReceipt,
} from '@toolgate/signing';

async function post(url: string, body: object, proof?: string, signal?: AbortSignal): Promise<unknown> {
  const headers = { 'content-type': 'application/json', ...(proof && { authorization: `Bearer ${proof}` }) };
  const response = await fetch(url, { method: 'POST', headers, body: JSON.stringify(body), signal });
  if (response.ok) return response.json();
  const { code, message, remedy } = syncFailure.parse(await response.json());
  throw Object.assign(new ToolgateError(code, message, remedy), { status: response.status });
}

export function discovered(name: string, description = name, more: Partial<DiscoveredItem> = {}): DiscoveredItem {
  const definition = JSON.stringify({ name, description });
  return { kind: 'tool', name, definition, digest: hash('sha256', definition), ...more };
}

/** The gateway's side of the sync routes, one request at a time, so that a test decides what is sent and when. */
export class SyncClient {
  clockOffsetMs = 0;
  readonly status: GatewayStatus = {
    version: VERSION,
    features: FEATURES,
    active: null,
    bundleProblem: null,
    servers: [],
    localLocks: [],
    spool: { backlogEvents: 0, usedBytes: 0, limitBytes: 2 ** 32, secondsUntilFull: null, problem: null },
  };
  private heldLease: string | undefined;
  private serials: Pick<PollRequest, 'bundleSerial' | 'revocationSerial'> = {
    bundleSerial: null,
    revocationSerial: null,
  };

  constructor(
    public url: string,
    readonly tenantId: string,
    readonly key: PrivateKey,
    readonly enrollment: EnrollResponse,
  ) {}

  static async enroll(token: string, ownKey?: PrivateKey): Promise<SyncClient> {
    const { url, tenantId, secret } = decodeEnrollmentToken(token);
    const key = ownKey ?? (await createPrivateKey());
    const answer = await post(url + syncPaths.enroll, {
      format: FORMAT,
      tenantId,
      secret,
      publicKey: publicKeyOf(key),
    });
    return new SyncClient(url, tenantId, key, enrollResponse.parse(answer));
  }

  get id(): string {
    return this.enrollment.gatewayId;
  }

  /** Verifies the answer, and takes its bundle to be in force from the next poll on. */
  async poll(overrides: Partial<PollRequest> = {}, signal?: AbortSignal) {
    const request = {
      format: FORMAT,
      nonce: randomUUID(),
      wait: false,
      ...this.serials,
      status: this.status,
      signingKey: this.enrollment.signingKey,
      ...overrides,
    };
    const answer = pollResponse.parse(await post(this.url + syncPaths.poll, request, await this.proof(), signal));
    if (answer.successions) this.enrollment.signingKey = peekAtSuccession(answer.successions.at(-1)!).to;
    const lease = await signedLease.verify(answer.lease, this.enrollment.signingKey);
    const bundle = answer.bundle ? await signedBundle.verify(answer.bundle, this.enrollment.signingKey) : undefined;
    if (bundle) this.status.active = { serial: bundle.serial, configVersion: bundle.configVersion };
    this.serials = { bundleSerial: this.status.active?.serial ?? null, revocationSerial: lease.revocationSerial };
    this.heldLease = answer.lease;
    return { lease, bundle };
  }

  /** As after a restore. */
  async showLease(): Promise<void> {
    await post(this.url + syncPaths.showLease, { format: FORMAT, lease: this.heldLease });
  }

  async leave(): Promise<void> {
    await post(this.url + syncPaths.farewell, { format: FORMAT }, await this.proof());
  }

  async bundle() {
    return (await this.poll({ bundleSerial: null })).bundle!;
  }

  async report(server: string, items: DiscoveredItem[]): Promise<number> {
    const answer = await post(this.url + syncPaths.catalog, { format: FORMAT, server, items }, await this.proof());
    return catalogResponse.parse(answer).serial;
  }

  async settle(request: Partial<BudgetRequest>) {
    const body = { format: FORMAT, spends: [], refunds: [], ...request };
    const { receipt } = budgetResponse.parse(await post(this.url + syncPaths.budgets, body, await this.proof()));
    return (await signedReceipt.verify(receipt, this.enrollment.signingKey)).calls;
  }

  /** Ships the trace of a call with one span, and gives how many calls were new. */
  async trace(callId: string, traceId: string, name = 'tools/call'): Promise<number> {
    const times = { startedAt: Date.now(), durationMs: 1 };
    const spans: TracedCall['spans'] = [
      { traceId, spanId: '1'.repeat(16), name, kind: 'server', attributes: {}, ...times },
    ];
    const body = { format: FORMAT, exported: false, calls: [{ callId, cause: 'sampled', spans }] };
    return spanResponse.parse(await post(this.url + syncPaths.spans, body, await this.proof())).stored;
  }

  /** For a call of the agent `portal`, which acts alone. */
  async askApproval({ preview = '{}', ...changes }: Partial<ApprovalOpening> = {}): Promise<OpenedApproval> {
    const parties = { agentId: 'portal', userId: null, clientId: null };
    const tool = { method: 'tools/call', server: 'crm', name: 'find', definition: null };
    const opening: ApprovalOpening = {
      format: FORMAT,
      callId: randomUUID(),
      binding: { ...parties, ...tool, argumentsDigest: hash('sha256', preview) },
      sessionId: null,
      ageMs: 0,
      untrustedReads: [],
      demands: [{ confirmation: 'confirmation_required' }],
      configVersion: 1,
      toolName: 'crm__find',
      riskLevel: 'high',
      inputSummary: {},
      preview,
      sealed: 'opaque',
      ...changes,
    };
    return openedApproval.parse(await post(this.url + syncPaths.openApproval, opening, await this.proof()));
  }

  /** Undefined if the control plane does not let the holder of this provider token in. */
  async userBehind(token: string): Promise<string | undefined> {
    await post(this.url + syncPaths.providerKeys, { format: FORMAT }, await this.proof());
    const answer = await post(this.url + syncPaths.subject, { format: FORMAT, token }, await this.proof());
    return subjectResponse.parse(answer).person?.id;
  }

  async collect(signal?: AbortSignal): Promise<Handover[]> {
    const answer = await post(this.url + syncPaths.collectHandovers, { format: FORMAT }, await this.proof(), signal);
    return collectedHandovers.parse(answer).handovers;
  }

  async reportHandover(id: string, outcomes: Outcome[]): Promise<void> {
    await post(this.url + syncPaths.reportHandover, { format: FORMAT, id, outcomes }, await this.proof());
  }

  private proof(): Promise<string> {
    const issuedAt = Date.now() + this.clockOffsetMs;
    return signedProof.sign({ format: FORMAT, tenantId: this.tenantId, gatewayId: this.id, issuedAt }, this.key);
  }
}
