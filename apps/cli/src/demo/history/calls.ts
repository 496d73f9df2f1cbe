import { hash } from 'node:crypto';
import type { Span, TracedCall } from '@toolgate/contracts';
import type { SampleCall } from '@toolgate/control-plane';
import { encodeTime } from 'ulid';
import { type Deed, sampleAgents } from './agents.ts';

const DAYS = 21;
const HOUR = 3_600_000;
const DAY = 24 * HOUR;

/** Everything about a call follows from its name, so every demo tells the same story. */
const hexOf = (name: string) => hash('sha256', name);
const chanceOf = (name: string) => Number.parseInt(hexOf(name).slice(0, 8), 16) / 2 ** 32;

interface Moment {
  name: string;
  agentId: string;
  session: string;
  time: number;
  deed: Deed;
  /** Calls with the same one have the same arguments. */
  input: string;
}

function* momentsOf(agentId: string, daysAgo: number, midnight: number): Generator<Moment> {
  const { hours, sessions, session: steps, incidents } = sampleAgents[agentId]!;
  const usual = new Date(midnight).getUTCDay() % 6 === 0 ? sessions.weekend : sessions.weekday;
  const count = Math.round(usual * (0.8 + 0.4 * chanceOf(`${agentId} ${daysAgo}`)));
  for (let nth = 0; nth < count; nth++) {
    const session = `${agentId} ${daysAgo} ${nth}`;
    const start = midnight + (hours[0] + ((nth + chanceOf(session)) / count) * (hours[1] - hours[0])) * HOUR;
    for (const [step, [deed, chance]] of steps.entries()) {
      const name = `${session} ${step}`;
      if (chanceOf(name) < chance) yield { name, agentId, session, time: start + step * 7300, deed, input: name };
    }
  }
  for (const { hour, calls, everyMs, same, deed } of incidents.filter((each) => each.daysAgo === daysAgo)) {
    const session = `${agentId} ${daysAgo} incident`;
    for (let nth = 0; nth < calls; nth++) {
      const name = `${session} ${nth}`;
      yield {
        name,
        agentId,
        session,
        time: midnight + hour * HOUR + nth * everyMs,
        deed,
        input: same ? session : name,
      };
    }
  }
}

function eventOf({ name, agentId, session, time, deed, input }: Moment, userId: string | null): SampleCall['event'] {
  const { ms, bytes, objects, ...given } = deed;
  const [hex, spread] = [hexOf(name), 0.6 + chanceOf(`${name} size`) ** 2 * 1.2];
  const callId = encodeTime(Math.floor(time)) + hex.slice(8, 24).toUpperCase();
  const denied = deed.result === 'denied';
  return {
    event: denied ? 'mcp.tool.denied' : 'mcp.tool.executed',
    callId,
    createdAt: new Date(time).toISOString(),
    configVersion: 1,
    traceId: hex.slice(32),
    userId,
    agentId,
    clientId: null,
    keyId: 'sample',
    method: 'tools/call',
    server: deed.reason === 'UNKNOWN_TOOL' ? null : deed.tool.split('__')[0]!,
    riskLevel: 'low',
    sessionId: hexOf(session).slice(0, 24),
    serviceAccount: null,
    objects: objects?.(Math.floor(chanceOf(session) * 400)) ?? [],
    decision: denied ? 'deny' : 'allow',
    reason: null,
    rule: null,
    confirmationId: userId && deed.riskLevel === 'high' ? `apr_${callId}` : null,
    inputHash: `hmac-sha256:${hexOf(`${input} arguments`)}`,
    params: {},
    result: 'success',
    latencyMs: Math.round(ms * spread * 10) / 10,
    outputBytes: Math.round(bytes * spread),
    outputChecked: !deed.result,
    ...given,
  };
}

function traceOf(event: SampleCall['event']): TracedCall | undefined {
  const { callId, traceId, tool, result, reason, agentId } = event;
  if (result === 'success' && chanceOf(callId) > 0.25) return undefined;
  const [startedAt, durationMs] = [Date.parse(event.createdAt), event.latencyMs!];
  const attributes = {
    'mcp.method.name': 'tools/call',
    'toolgate.agent': agentId,
    'toolgate.sample': true,
    ...(result !== 'success' && { 'error.type': reason ?? 'tool_error' }),
  };
  const spanId = traceId.slice(0, 16);
  const call: Span = { traceId, spanId, name: `tools/call ${tool}`, kind: 'server', startedAt, durationMs, attributes };
  if (result === 'denied') return { callId, cause: 'refused', spans: [call] };
  const request: Span = {
    ...call,
    spanId: traceId.slice(16),
    parentSpanId: spanId,
    name: `tools/call ${tool.split('__')[1]}`,
    kind: 'client',
    startedAt: startedAt + 0.3,
    durationMs: durationMs - 0.5,
  };
  return { callId, cause: result === 'success' ? 'sampled' : 'failed', spans: [call, request] };
}

/** Three weeks of made-up calls, up to `now`, oldest first. */
export function sampleCalls(now: number, userId: string | null): SampleCall[] {
  const moments: Moment[] = [];
  for (let daysAgo = DAYS; daysAgo >= 0; daysAgo--) {
    const midnight = (Math.floor(now / DAY) - daysAgo) * DAY;
    for (const agentId of Object.keys(sampleAgents)) moments.push(...momentsOf(agentId, daysAgo, midnight));
  }
  return moments
    .filter(({ time }) => time < now)
    .sort((a, b) => a.time - b.time)
    .map((moment) => eventOf(moment, userId))
    .map((event) => ({ event, trace: traceOf(event) }));
}
