import type { TenantTransaction } from '../../database/tenant-context.ts';
import type { SampleCall } from './sample-history.types.ts';

/** Each call that names a confirmation gets a spent request, which its user approved a moment before, and a consent. */
export async function addSampleConsents(tx: TenantTransaction, calls: SampleCall[], url: string): Promise<void> {
  await tx.rows(
    `WITH call AS (
       SELECT *, "createdAt" - interval '5s' AS approved_at, "createdAt" + interval '1d' AS expires_at
       FROM json_to_recordset($1) AS call ("confirmationId" text, "callId" text, "createdAt" timestamptz, "agentId" text,
         "userId" text, server text, tool text, "riskLevel" text, params json)
     ), requests AS (
       INSERT INTO approvals (id, status, call_key, tool_key, agent_id, user_id, server, tool_name, risk_level,
         input_summary, demands, untrusted_reads, config_version, seating, votes, extension, url, opened_by,
         created_at, decided_at, expires_at, spent_by, spent_at, revoked)
       SELECT "confirmationId", 'used', '', '', "agentId", "userId", server, tool, "riskLevel",
         params::text, '[{"confirmation":"confirmation_required","rule":null}]', '[]', 1, '{}',
         jsonb_build_array(jsonb_build_object('userId', "userId", 'steppedUp', false, 'method', 'session', 'extent', 'once',
           'at', floor(1000 * extract(epoch FROM approved_at)))),
         '{"extent":"once"}', $2 || '/approvals/' || "confirmationId", "callId",
         approved_at - interval '40s', approved_at, expires_at, "callId", "createdAt", false
       FROM call
     )
     INSERT INTO consents (id, user_id, agent_id, tool_name, input_summary, risk_level, approved_at, expires_at,
       approval_method, requested_by, approvers, methods, confirmations, extent)
     SELECT "confirmationId", "userId", "agentId", tool, params, "riskLevel", approved_at, expires_at,
       'session', "userId", ARRAY["userId"], '{session}', '{confirmation_required}', 'once'
     FROM call`,
    [JSON.stringify(calls.flatMap(({ event }) => (event.confirmationId ? event : []))), url],
  );
}
