import { heldScopes, isExternal } from '@toolgate/policy';
import { type Json, type JsonObject, type Members, objectText } from '../../json/json.ts';
import { grantedBy } from '../../mcp/abilities.ts';
import { mirroredHeaders, namedBy } from '../../mcp/headers.ts';
import { errorReply, type Reply } from '../../mcp/message.ts';
import { forwardedMeta } from '../../mcp/meta.ts';
import { errorCodes, reachesLevel } from '../../mcp/protocol.ts';
import { masked, screen, screenRequest } from '../../screening/call-screen.ts';
import { flaggedRequest } from '../../screening/screened-audience.ts';
import type { Ask, Exchange, Observer } from '../../upstream/exchange.ts';
import { unavailable } from '../../upstream/failure.ts';
import type { ResolvedCall } from '../call.ts';
import { Deadline } from '../deadline.ts';
import type { Services } from '../services.ts';
import { filterOf } from './filter-result.ts';

/** Built anew, so that only what was judged reaches the server, under the server's own name for it. */
function paramsOf({ operation: { method, params }, target, args }: ResolvedCall): Members {
  const name = JSON.stringify(target.name);
  if (method === 'tools/call') return { name, arguments: args.text };
  if (method === 'prompts/get') return { name, arguments: params.object('arguments')?.text };
  if (method !== 'completion/complete') return { uri: name };
  const ref = objectText(
    target.kind === 'prompt' ? { type: '"ref/prompt"', name } : { type: '"ref/resource"', uri: name },
  );
  return { ref, argument: args.text, context: params.object('context')?.text };
}

function observerOf(
  call: ResolvedCall,
  progressToken: Json | undefined,
  deadline: Deadline,
  services: Services,
): Observer {
  const { resolver } = services;
  const { peer } = call.operation;
  const { modern } = call.viewer;
  const notify = (method: string, sent: Json<JsonObject>): void => {
    const params = masked(call, sent);
    // Free text cannot be cut down to a confined caller's reach.
    if (filterOf(call) && (method !== 'notifications/progress' || 'message' in params.value)) return;
    // A notice has no room for a fence.
    if (screen(call, params, services)) return;
    if (method === 'notifications/progress') {
      if (progressToken) peer.notify(method, params.with({ progressToken: progressToken.text }));
    } else if (method === 'notifications/message') {
      if (peer.logLevel ? reachesLevel(params.value.level, peer.logLevel) : !modern) peer.notify(method, params.text);
    } else if (!modern) peer.notify(method, params.text);
  };
  const ask: Ask = async (method, sent) => {
    const params = screenRequest(call, method, sent, services);
    if (!params) return flaggedRequest;
    if (call.marking) await call.marking;
    const reply = await deadline.pausedFor(peer.ask!(method, params));
    // A person may take minutes, in which the caller can lose its key or the tool.
    const viewer = peer.refresh();
    const allowed = viewer && !resolver.resolve(viewer, call.kind, call.name).refusal;
    return allowed ? reply : errorReply(errorCodes.internal, 'The caller may no longer make this call.');
  };
  return { notify, ask: peer.ask && ask };
}

/** Sends the call under the server's credential, never the caller's. Rejects with a `Failure` or a `PinMismatch`. */
export async function forward(call: ResolvedCall, services: Services): Promise<Reply & { unsubscribe?: () => void }> {
  const { operation, target, viewer } = call;
  const { method, params, subscriber, peer } = operation;
  const upstream = services.upstreams.get(target.server);
  if (!upstream) throw unavailable('is disabled on this gateway; an admin can see why in its health');

  const { cancellation, logLevel } = peer;
  const abilities = viewer.abilities & grantedBy(target.serverConfig);
  const use = {
    holder: {
      callerId: viewer.caller.id,
      abilities,
      sessionId: viewer.sessionId,
      userId: viewer.caller.user?.id,
      providerToken: viewer.providerToken,
    },
    pin: target.serverConfig.connector ? undefined : call.pinned,
    cancellation,
  };
  const deadline = new Deadline(target.entry.timeout ?? target.serverConfig.timeout, cancellation);
  try {
    services.openCalls.enter(call);
    if (subscriber) {
      return await upstream.use(use, async (session, { subscriptions }) => ({
        ...(await subscriptions.add(session, target.name, subscriber, cancellation)),
        unsubscribe: () => subscriptions.remove(target.name, subscriber),
      }));
    }
    const progressToken = params.object('_meta')?.get('progressToken');
    const traceHeaders = services.observer.forwarding(call);
    const exchange: Exchange = {
      method,
      params: paramsOf(call),
      meta: forwardedMeta(params, traceHeaders, target.serverConfig.trust === 'verified'),
      traceHeaders,
      name: namedBy[method] && target.name,
      mirrored: method === 'tools/call' && call.pinned ? mirroredHeaders(call.pinned.mirrored, call.args) : undefined,
      abilities,
      logLevel,
      wantsProgress: progressToken !== undefined,
      input: call.input,
      observer: observerOf(call, progressToken, deadline, services),
      heldScopes: heldScopes(viewer.caller.grants, target.entry),
      isExternal: isExternal(viewer.caller),
      cancellation,
    };
    return await upstream.use(use, (session) => session.request(exchange));
  } finally {
    services.openCalls.leave(call);
    deadline.end();
  }
}
