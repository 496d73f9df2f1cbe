/** Where a table holds something about a person, and what export and erasure do there. `$1` is a list of their ids. */
export interface PersonalTable {
  /** Picks their rows. */
  theirs: string;
  /** What an export calls a row, the column that orders the rows, and the columns that it shows: never a credential. */
  exported?: { kind: string; key: string; columns: string };
  /** `delete`, or the columns to overwrite. A row without it stays: it names them only by id. */
  erase?: string;
}

const OWN = 'user_id = ANY($1)';
const credential: PersonalTable = { theirs: OWN, erase: 'delete' };

export const personalTables: Record<string, PersonalTable> = {
  // The row stays, so that tokens issued before stay void and the id is never given out again.
  users: {
    theirs: 'id = ANY($1)',
    exported: {
      kind: 'person',
      key: 'id',
      columns:
        'id, name, email, email_verified, origin, status, role, within, groups, issuer, subject, account, created_at, removed_at',
    },
    erase: `name = NULL, email = id || '@people.invalid', email_verified = false, origin = 'erased', role = NULL,
      within = NULL, groups = '{}', issuer = NULL, subject = NULL, account = NULL, password_hash = NULL,
      removed_at = now()`,
  },
  keys: {
    theirs: OWN,
    exported: { kind: 'key', key: 'id', columns: 'id, user_id, sensitive, created_at, expires_at, revoked_at' },
    erase: 'delete',
  },
  sessions: { ...credential, exported: { kind: 'session', key: 'hash', columns: 'user_id, signed_in_at, used_at' } },
  invitations: { ...credential, exported: { kind: 'invitation', key: 'user_id', columns: 'user_id, expires_at' } },
  provider_links: {
    ...credential,
    exported: { kind: 'providerLink', key: 'user_id', columns: 'user_id, confirmed_at' },
  },
  step_up_credentials: {
    ...credential,
    exported: { kind: 'stepUpMethod', key: 'id', columns: 'id, user_id, method, name, created_at, used_at' },
  },
  step_up_proofs: credential,
  connection_attempts: credential,
  delegated_grants: {
    ...credential,
    exported: { kind: 'connection', key: 'id', columns: 'user_id, server, connected_at' },
  },
  oauth_records: { theirs: `grant_id IN (SELECT id FROM oauth_grants WHERE ${OWN})`, erase: 'delete' },
  oauth_grants: {
    theirs: OWN,
    exported: {
      kind: 'oauthGrant',
      key: 'id',
      columns: 'id, user_id, client_id, client_name, agent, scope, created_at, last_used_at, expires_at, revoked_at',
    },
    erase: 'delete',
  },
  locks: {
    theirs: OWN,
    exported: {
      kind: 'lock',
      key: 'id',
      columns: 'id, user_id, agent, client, server, reason, created_at, created_by, until, lifted_at, lifted_by',
    },
    erase: '"user" = NULL, reason = NULL',
  },
  approvals: {
    theirs: `(${OWN} OR denied_by = ANY($1) OR EXISTS (
      SELECT FROM jsonb_array_elements(votes) AS vote WHERE vote->>'userId' = ANY($1)))`,
    exported: {
      kind: 'approval',
      key: 'id',
      columns:
        'id, status, agent_id, user_id, client_id, tool_name, risk_level, votes, created_at, decided_at, denied_by, reason',
    },
    erase: `reason = NULL, preview = CASE WHEN ${OWN} THEN NULL ELSE preview END,
      sealed = CASE WHEN ${OWN} THEN NULL ELSE sealed END,
      status = CASE WHEN ${OWN} AND status IN ('pending', 'approved') THEN 'expired' ELSE status END`,
  },
  consents: {
    theirs: '(requested_by = ANY($1) OR approvers && $1)',
    exported: {
      kind: 'consent',
      key: 'id',
      columns: `id AS consent_id, user_id, agent_id, client_id, tool_name, input_summary, risk_level, approved_at, expires_at,
        approval_method, requested_by, approvers, extent,
        (SELECT revoked_at FROM consent_revocations WHERE id = consents.id)`,
    },
  },
  alerts: {
    theirs: `(${OWN} OR assignee_id = ANY($1))`,
    exported: {
      kind: 'alert',
      key: 'id',
      columns: `id, detector, severity, status, agent_id, user_id, assignee_id, raised_at, closed_at, summary::json,
        evidence::json, history::json`,
    },
    erase: String.raw`assignee_id = CASE WHEN assignee_id = ANY($1) THEN NULL ELSE assignee_id END,
      history = CASE WHEN ${OWN} THEN regexp_replace(history, '"note":"([^"\\]|\\.)*"', '"note":null', 'g') ELSE history END`,
  },
  alert_suppressions: {
    theirs: OWN,
    exported: {
      kind: 'suppression',
      key: 'id',
      columns: 'id, alert_id, detectors, agent_id, user_id, source::json, created_at, created_by, until',
    },
    erase: 'delete',
  },
  detection_states: {
    theirs: OWN,
    exported: { kind: 'baseline', key: 'key', columns: 'key::json AS subject, user_id, state::json' },
    erase: 'delete',
  },
  budget_charges: {
    theirs: `split_part(holder, ':', 2) = ANY($1)`,
    exported: {
      kind: 'budgetCharge',
      key: `budget || ' ' || holder || ' ' || call_id`,
      columns: 'budget, holder, call_id, amount, charged_at',
    },
    erase: 'delete',
  },
};

/** Text that anybody may have written about anybody, with the type that each column has. */
export const freeText = [
  { table: 'locks', column: 'reason', type: 'text' },
  { table: 'legal_holds', column: 'reason', type: 'text' },
  { table: 'approvals', column: 'reason', type: 'text' },
  { table: 'approvals', column: 'input_summary', type: 'json' },
  { table: 'consents', column: 'input_summary', type: 'json' },
  { table: 'alerts', column: 'history', type: 'json' },
  { table: 'gateways', column: 'last_poll', type: 'json' },
] as const;
