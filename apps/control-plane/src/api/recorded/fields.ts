import type { PlaneFacts } from '@toolgate/contracts';
import type { Approval } from '../../modules/approvals/approval.types.ts';
import type { Gateway } from '../../modules/gateways/gateway.types.ts';
import type { Invitation } from '../../modules/sign-in/invitation.types.ts';

/** From what the operation returned, and its arguments. */
export type Describe = (ok: never, args: never) => PlaneFacts;

/** Its service records it, since jobs or other routes do the same, or since it cannot be one transaction. */
const BY_SERVICE = 'by its service';
/** It gives no access and takes none away. What may follow from it is recorded. */
const NOT_RECORDED = 'not recorded';

/** An event with just these fields of the result, so that no secret in it can slip into the log. */
const picked =
  (event: PlaneFacts['event'], ...fields: string[]) =>
  (ok: Record<string, unknown>): PlaneFacts => ({
    event,
    ...Object.fromEntries(fields.map((field) => [field, ok[field]])),
  });

const decided =
  (event: PlaneFacts['event']) =>
  ({ id, userId, agentId, clientId, server, toolName, status }: Approval): PlaneFacts => ({
    event,
    approvalId: id,
    userId,
    agentId,
    clientId,
    server,
    toolName,
    status,
  });

type Pin = { name: string; digest: string };
const pinOf = ({ name, digest }: Pin) => ({ name, digest });

/** How each mutation gets into the audit log. Edits of the config are not listed: their one editor records them. */
export const mutations: Record<string, Describe | typeof BY_SERVICE | typeof NOT_RECORDED> = {
  approveRequest: decided('approval.approved'),
  denyRequest: decided('approval.denied'),
  revokeConsent: BY_SERVICE,

  approveTool: (tool: Pin & { server: string }) => ({
    event: 'pin.approved',
    server: tool.server,
    pins: [pinOf(tool)],
  }),
  approveServer: ({ approved }: { approved: Pin[] }, { server }: { server: string }) => ({
    event: 'pin.approved',
    server,
    pins: approved.map(pinOf),
  }),

  createEnrollmentToken: picked('enrollment_token.created', 'id', 'name', 'group', 'reusable', 'expiresAt'),
  revokeEnrollmentToken: picked('enrollment_token.revoked', 'id', 'name', 'group'),
  revokeGateway: ({ id, name, spool }: Gateway, { refuseEvents }: { refuseEvents: boolean }) => ({
    event: 'gateway.revoked',
    gateway: id,
    name,
    refuseEvents,
    backlogEvents: spool?.backlogEvents ?? null,
  }),
  rotateGatewayKey: ({ id, name }: Gateway) => ({ event: 'gateway.key.rotation_asked', gateway: id, name }),
  rotateSigningKey: picked('signing_key.rotated', 'generation', 'fingerprint'),
  rotateEncryptionKey: BY_SERVICE,

  setPlaneSecret: picked('secret.set', 'name', 'origin'),
  deletePlaneSecret: picked('secret.deleted', 'name'),
  setSealedSecret: picked('secret.set', 'name', 'group', 'keyFingerprint'),
  deleteSealedSecret: picked('secret.deleted', 'name', 'group'),

  retryDestination: picked('destination.retried', 'name'),
  testDestination: NOT_RECORDED,

  inviteUser: ({ user, expiresAt }: Invitation) => ({
    event: 'user.invited',
    userId: user.id,
    role: user.role,
    within: user.within,
    expiresAt,
  }),
  disableUser: BY_SERVICE,
  enableUser: BY_SERVICE,

  createAgentKey: BY_SERVICE,
  createPersonalKey: BY_SERVICE,
  rotateKey: BY_SERVICE,
  revokeKey: BY_SERVICE,
  revokeOwnKey: BY_SERVICE,

  acceptRecovery: BY_SERVICE,
  reopenBudgets: picked('recovery.budgets.reopened', 'names'),
  deliverGatewayMessage: BY_SERVICE,

  lock: BY_SERVICE,
  unlock: BY_SERVICE,

  acknowledgeAlert: BY_SERVICE,
  assignAlert: BY_SERVICE,
  resolveAlert: BY_SERVICE,
  markAlertExpected: BY_SERVICE,
  suppressAlert: BY_SERVICE,
  liftSuppression: BY_SERVICE,
  containAlert: BY_SERVICE,
  releaseAlert: BY_SERVICE,

  createClientSecret: BY_SERVICE,
  decideAuthorization: BY_SERVICE,
  revokeOAuthGrant: BY_SERVICE,
  revokeOwnOAuthGrant: BY_SERVICE,

  startConnection: NOT_RECORDED,
  finishConnection: BY_SERVICE,
  disconnect: BY_SERVICE,

  stepUp: BY_SERVICE,
  challengePasskey: NOT_RECORDED,
  addTotp: NOT_RECORDED,
  addPasskey: NOT_RECORDED,
  confirmTotp: BY_SERVICE,
  confirmPasskey: BY_SERVICE,
  createRecoveryCodes: () => ({ event: 'step_up.method.added', method: 'recovery_code' }),
  removeStepUpCredential: picked('step_up.method.removed', 'id', 'method'),
  resetStepUp: ({ id }: { id: string }) => ({ event: 'step_up.reset', userId: id }),

  revealPerson: BY_SERVICE,
  erasePerson: BY_SERVICE,

  // A deletion takes the log with it, and goes to the control plane's own output.
  deleteTenant: BY_SERVICE,
  deleteOwnTenant: BY_SERVICE,
  startAuditExport: BY_SERVICE,
  placeLegalHold: BY_SERVICE,
  liftLegalHold: BY_SERVICE,

  createTenant: BY_SERVICE,
  createAdminKey: BY_SERVICE,
  setTenantQuotas: BY_SERVICE,
  suspendTenant: BY_SERVICE,
  resumeTenant: BY_SERVICE,
  // The operator's key belongs to no tenant's log.
  rotateOperatorKey: NOT_RECORDED,
};

/** The queries that hand out data in bulk. Their first page is recorded. */
export const exportQueries: Record<string, Describe> = {
  auditExport: (_page, { filter }: { filter: { from?: Date; to?: Date } }) => ({
    event: 'audit.exported',
    from: filter.from,
    to: filter.to,
    // Not their values, which are whatever someone typed.
    filteredBy: Object.keys(filter).filter((field) => field !== 'from' && field !== 'to'),
  }),
};
