import {
  arrayText,
  isJsonObject,
  type Json,
  type JsonObject,
  type Members,
  objectRope,
  objectText,
} from '../json/json.ts';
import { Rope } from '../json/rope.ts';
import type { RpcError } from '../mcp/message.ts';
import { withOwnMeta } from '../mcp/meta.ts';
import { errorCodes, IMPLEMENTATION, metaKeys, MODERN_VERSION } from '../mcp/protocol.ts';
import type { Answer, Outcome, Refused } from '../pipeline/operation.ts';
import { failure, type Response, success } from './request.ts';

/** Outside the range that JSON-RPC reserves. */
const REFUSED = -31000;

/** The revision that brought each type of content. A client fails a whole result over a type that it does not know. */
const contentSince = new Map([
  ['text', ''],
  ['image', ''],
  ['resource', ''],
  ['audio', '2025-03-26'],
  ['resource_link', '2025-06-18'],
]);

const serverInfo = { [metaKeys.serverInfo]: IMPLEMENTATION };
// What a caller is shown depends on its key and on a policy that can change at any moment.
const uncacheable = { ttlMs: '0', cacheScope: '"private"' };
const modernOnly = { resultType: undefined, ttlMs: undefined, cacheScope: undefined };

const isKnown = (block: unknown, version: string): boolean =>
  isJsonObject(block) && (contentSince.get(block.type as string) ?? '~') <= version;

const readable = (block: Json, version: string): string =>
  isKnown(block.value, version) ? block.text : objectText({ type: '"text"', text: JSON.stringify(block.text) });

function markedContent({ result, marks }: Answer, version: string): Rope {
  const content = result.get<unknown[]>('content');
  const own = content?.value.every((block) => isKnown(block, version))
    ? content.text.slice(1, -1).trim()
    : content
        ?.items()
        .map((block) => readable(block, version))
        .join(',');
  const blocks = new Rope(marks?.opening ? `[${marks.opening},` : '[');
  if (own) blocks.add(own).add(',');
  return blocks.add(`${marks?.closing}]`);
}

function promptMessages(result: Json<JsonObject>, version: string): string | undefined {
  const messages = result.get('messages');
  const converted = messages?.items().map((message) => {
    const content = message.get('content');
    return content ? message.with({ content: readable(content, version) }) : message.text;
  });
  return converted?.length ? arrayText(converted) : messages?.text;
}

function renderAnswer(answer: Answer, method: string, version: string): Response {
  const { result, changes, meta, marks, wrapsOutput } = answer;
  if (marks) changes.content = markedContent(answer, version);
  else if (method === 'prompts/get') changes.messages = promptMessages(result, version);
  if (version === MODERN_VERSION) {
    const complete = result.value.resultType !== 'input_required';
    changes._meta = withOwnMeta(result, Object.assign(meta, serverInfo));
    if (complete) changes.resultType = '"complete"';
    return success(result.ropeWith(complete && method === 'resources/read' ? { ...changes, ...uncacheable } : changes));
  }
  const { structuredContent, resultType } = result.value;
  if (structuredContent !== undefined && (wrapsOutput || !isJsonObject(structuredContent))) {
    changes.structuredContent = `{"result":${result.get('structuredContent')?.text}}`;
  }
  changes._meta = withOwnMeta(result, meta);
  return success(result.ropeWith(resultType === undefined ? changes : Object.assign(changes, modernOnly)));
}

/** A result of the gateway's own. */
export function renderOwn(members: Members, version: string, cacheable = false): Response {
  const modern = { resultType: '"complete"', ...(cacheable && uncacheable), _meta: objectText(serverInfo) };
  return success(objectRope(version === MODERN_VERSION ? { ...modern, ...members } : members));
}

function toolError(text: string, meta: Members, version: string): Response {
  const content = JSON.stringify([{ type: 'text', text }]);
  return renderOwn(
    { content, isError: 'true', _meta: objectText(version === MODERN_VERSION ? { ...meta, ...serverInfo } : meta) },
    version,
  );
}

export function renderRefusal({ refusal, callId, throttled }: Refused, method: string, version: string): Response {
  const {
    code,
    text,
    mayHaveRun = false,
    retryAfterMs,
    connectUrl,
    approvalId,
    approvalUrl,
    approvalStatus,
    protocolError,
  } = refusal;
  if (throttled) return failure(REFUSED, 'Too many refused calls. Stop, and try again in a minute.', 429);
  if (refusal.needsScopes) return { ...failure(REFUSED, text, 403), needsScopes: refusal.needsScopes };
  if (code === 'UNKNOWN_TOOL') {
    const legacyResource = version !== MODERN_VERSION && method.startsWith('resources/');
    return failure(legacyResource ? errorCodes.legacyResourceNotFound : errorCodes.invalidParams, text);
  }
  const data = { code, callId, mayHaveRun, retryAfterMs, connectUrl, approvalId, approvalUrl, approvalStatus };
  if (refusal.asks) {
    const _meta = objectText({ 'toolgate/refusal': JSON.stringify(data), ...serverInfo });
    return renderOwn({ resultType: '"input_required"', ...refusal.asks, _meta }, version);
  }
  if (protocolError)
    return failure(errorCodes[protocolError], text, protocolError === 'headerMismatch' ? 400 : undefined, data);
  if (method === 'tools/call') return toolError(text, { 'toolgate/refusal': JSON.stringify(data) }, version);
  return failure(code === 'INVALID_ARGUMENTS' ? errorCodes.invalidParams : REFUSED, text, undefined, data);
}

function renderError(error: RpcError, method: string, version: string): Response {
  const { code, message } = error.value;
  const recoded = (to: number): Response => ({ member: 'error', body: error.with({ code: String(to) }) });
  // These two are about the gateway's own hop, which the caller can do nothing about.
  if (code === errorCodes.headerMismatch || code === errorCodes.unsupportedVersion) return recoded(errorCodes.internal);
  if (version === MODERN_VERSION) {
    if (code === errorCodes.legacyResourceNotFound) return recoded(errorCodes.invalidParams);
    return { member: 'error', body: error.text, status: code === errorCodes.missingCapability ? 400 : undefined };
  }
  if (code !== errorCodes.missingCapability) return { member: 'error', body: error.text };
  return method === 'tools/call' ? toolError(message, {}, version) : recoded(errorCodes.internal);
}

/** An outcome in the words of the caller's revision. A cancelled request gets no answer. */
export function render(outcome: Outcome, method: string, version: string): Response | undefined {
  if (outcome.kind === 'result') return renderAnswer(outcome, method, version);
  if (outcome.kind === 'refusal') return renderRefusal(outcome, method, version);
  return outcome.kind === 'error' ? renderError(outcome.error, method, version) : undefined;
}
