import { ignoredBody } from '../channel/bodies.ts';
import type { HangUp } from '../channel/channel.ts';
import type { HttpHandler, HttpRequest, HttpSender } from '../channel/http-client.ts';
import type { Failure } from '../failure.ts';
import type { CredentialHeaders, CredentialSource } from './credential-source.ts';

/** Adds one session's credential to its requests. */
export class SignedInClient implements HttpSender {
  constructor(
    private readonly http: HttpSender,
    private readonly source: CredentialSource,
  ) {}

  get url(): URL {
    return this.http.url;
  }

  send(request: HttpRequest, handler: HttpHandler): HangUp {
    const { http, source } = this;
    let hungUp = false;
    let hangUp: HangUp | undefined;
    const sendWith = (credential: CredentialHeaders, repeated: boolean): void => {
      if (hungUp) return;
      const response: HttpHandler['response'] = (status, headers) => {
        if (status !== 401) return handler.response(status, headers);
        if (repeated && source.turnedDown) throw source.turnedDown();
        if (repeated) return handler.response(status, headers);
        // With 401 the server says that it refused the request unread, so it is safe to send once more.
        source.refuse(credential);
        return { ...ignoredBody, end: () => attempt(true) };
      };
      hangUp = http.send({ ...request, headers: { ...request.headers, ...credential } }, { ...handler, response });
    };
    const attempt = (repeated: boolean): void => {
      const credential = source.headers();
      if (!(credential instanceof Promise)) return sendWith(credential, repeated);
      credential
        .then((renewed) => sendWith(renewed, repeated))
        .catch((failure: Failure) => hungUp || handler.failed(failure));
    };
    attempt(false);
    return (graceMs) => {
      hungUp = true;
      hangUp?.(graceMs);
    };
  }
}
