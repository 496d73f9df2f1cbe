import { EMPTY_OBJECT, encodeHeaderValue, errorCodes, Json, metaKeys, mirroredArguments } from '@toolgate/gateway/wire';
import { type MirroredArgument, mirroredValue, namedBy, objectText, requestText } from '@toolgate/gateway/wire';
import { type Answer, type GatewayClient, type Headers, lastOf } from './gateway-client.ts';

export const modernVersionOf = (message: Json): string | undefined =>
  message.get('params')?.get('_meta')?.get<string>(metaKeys.version)?.value;

/** From 2026-07-28 on there is no session, and headers repeat parts of each request. */
export class ModernRequests {
  readonly #mirrored = new Map<unknown, MirroredArgument[]>();

  constructor(private readonly gateway: GatewayClient) {}

  async post(message: Json, signal: AbortSignal): Promise<Answer> {
    const answer = await this.#send(message, signal);
    if (answer.status !== 400 || message.get('method')?.value !== 'tools/call') return answer;
    const reply = await lastOf(answer);
    if (reply?.get('error')?.get('code')?.value !== errorCodes.headerMismatch) {
      return { ...answer, messages: reply ? [reply] : [] };
    }
    // The call did not run: the client knows this tool from an earlier connection, or it has changed.
    const params = objectText({ _meta: message.get('params')?.get('_meta')?.text });
    this.learn(await lastOf(await this.#send(Json.parse(requestText('0', 'tools/list', params).toString()), signal)));
    return this.#send(message, signal);
  }

  /** Notes which arguments the tools in a reply to `tools/list` want as headers. */
  learn(reply: Json | undefined): void {
    for (const tool of reply?.get('result')?.get('tools')?.items() ?? []) {
      this.#mirrored.set(tool.get('name')?.value, mirroredArguments(tool.get('inputSchema') ?? EMPTY_OBJECT));
    }
  }

  #send(message: Json, signal: AbortSignal): Promise<Answer> {
    const method = String(message.get('method')?.value);
    const params = message.get('params') ?? EMPTY_OBJECT;
    const name = params.get(namedBy[method] ?? '')?.value;
    const values: Headers = {
      'mcp-protocol-version': String(modernVersionOf(message)),
      'mcp-method': method,
      'mcp-name': typeof name === 'string' ? name : undefined,
    };
    for (const argument of (method === 'tools/call' && this.#mirrored.get(name)) || []) {
      values[argument.header] = mirroredValue(argument, params.get('arguments') ?? EMPTY_OBJECT);
    }
    const headers = Object.entries(values).flatMap(([header, value]) =>
      value === undefined ? [] : [[header, encodeHeaderValue(value)] as const],
    );
    return this.gateway.send('POST', Object.fromEntries(headers), message.text, signal);
  }
}
