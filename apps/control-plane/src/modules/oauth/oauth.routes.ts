import { fastifyCookie } from '@fastify/cookie';
import { authorizationServerMetadata, GENERAL_SCOPE, narrowingOf, oauthPaths } from '@toolgate/contracts';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { RateLimiterMemory } from 'rate-limiter-flexible';
import { Service } from '../../container.ts';
import { Database } from '../../database/database.ts';
import { notFound } from '../../input.ts';
import type { Routes } from '../../module.ts';
import { Settings } from '../../settings.ts';
import { SessionService } from '../sessions/session.service.ts';
import { requireUnsuspended } from '../tenants/suspension.ts';
import { TenantService } from '../tenants/tenant.service.ts';
import { AuthorizationRequestService } from './authorization-request.service.ts';
import { AuthorizationServerService, type OAuthRequest } from './authorization-server.service.ts';
import { describedClient } from './client-metadata.ts';
import { issuerOf, type Site } from './issuer.ts';
import { TokenAccessService } from './token-access.service.ts';

const ISSUER = issuerOf('', ':tenant');
const RESUME_COOKIE = '_interaction_resume';
const FORM = 'application/x-www-form-urlencoded';
const bodyLimit = 16 * 1024;

/** RFC 8414 puts the issuer's path last and OpenID first, and MCP clients try each name in both places. */
const metadataPaths = ['oauth-authorization-server', 'openid-configuration'].flatMap((name) => [
  `/.well-known/${name}${ISSUER}`,
  `${ISSUER}/.well-known/${name}`,
]);

/** OpenID's further parameters are left out: no ID token is issued. */
const authorizationParameters = /^(client_id|redirect_uri|response_type|state|code_challenge(_method)?|resource)$/;

const scopeOf = (asked: URLSearchParams) => narrowingOf(asked.get('scope') ?? undefined)?.join(' ') ?? GENERAL_SCOPE;

const refuse = (reply: FastifyReply, status: number, error: string, error_description: string) =>
  reply.status(status).send({ error, error_description });

type Handler = (site: Site, request: FastifyRequest, reply: FastifyReply) => unknown;

@Service()
export class OAuthRoutes implements Routes {
  /** For each replica, tenant and address. Generous, since a whole office may share an address. */
  private readonly registrations = new RateLimiterMemory({ points: 120, duration: 60 });
  private readonly authorizations = new RateLimiterMemory({ points: 600, duration: 60 });

  constructor(
    private readonly settings: Settings,
    private readonly database: Database,
    private readonly tenants: TenantService,
    private readonly sessions: SessionService,
    private readonly server: AuthorizationServerService,
    private readonly access: TokenAccessService,
    private readonly requests: AuthorizationRequestService,
  ) {}

  register(app: FastifyInstance): void {
    app.addContentTypeParser(FORM, { parseAs: 'string' }, (_request, body, done) => done(null, body));
    const serve = (handler: Handler) => async (request: FastifyRequest, reply: FastifyReply) =>
      handler(await this.siteOf(request), request, reply);
    // No cookie counts at these, so a client that runs in a web page may call them from any origin.
    const forClients = (method: 'GET' | 'POST', url: string, handler: Handler) => {
      const onRequest = async (_request: FastifyRequest, reply: FastifyReply) =>
        void reply.headers({ 'access-control-allow-origin': '*', 'access-control-allow-headers': 'authorization, *' });
      app.route({ method, url, bodyLimit, onRequest, handler: serve(handler) });
      app.options(url, { onRequest }, (_request, reply) => reply.status(204).send());
    };

    for (const path of metadataPaths) forClients('GET', path, ({ issuer }) => authorizationServerMetadata(issuer));
    forClients('GET', ISSUER + oauthPaths.jwks, (site, _request, reply) =>
      this.relay(site, reply, { method: 'GET', path: oauthPaths.jwks, headers: {} }),
    );
    forClients('POST', ISSUER + oauthPaths.registration, (...args) => this.registerClient(...args));
    for (const path of [oauthPaths.token, oauthPaths.revocation]) {
      forClients('POST', ISSUER + path, (...args) => this.postForm(path, ...args));
    }
    app.get(
      ISSUER + oauthPaths.authorization,
      serve((...args) => this.authorize(...args)),
    );
    app.get(
      `${ISSUER}${oauthPaths.authorization}/:id`,
      serve((...args) => this.resume(...args)),
    );
  }

  private async registerClient(site: Site, request: FastifyRequest, reply: FastifyReply) {
    if (!(await this.access.admits(site.tenant))) {
      return refuse(reply, 403, 'access_denied', 'This tenant accepts only the clients in its config. Ask an admin.');
    }
    if (await this.floods(this.registrations, site, reply)) return reply;
    const payload = JSON.stringify(describedClient({ ...(request.body as object) }));
    const headers = { 'content-type': 'application/json' };
    return this.relay(site, reply, { method: 'POST', path: oauthPaths.registration, headers, payload });
  }

  private async authorize(site: Site, request: FastifyRequest, reply: FastifyReply) {
    if (await this.floods(this.authorizations, site, reply)) return reply;
    const asked = new URL(request.url, site.issuer).searchParams;
    const query = new URLSearchParams([...asked].filter(([name]) => authorizationParameters.test(name)));
    query.set('scope', scopeOf(asked));
    if (asked.get('prompt') === 'none') query.set('prompt', 'none');
    const path = `${oauthPaths.authorization}?${query.toString()}`;
    return this.relay(site, reply, { method: 'GET', path, headers: {} });
  }

  /**
   * oidc-provider checks that this browser made the request, and this checks that it is also the one that allowed it.
   * Else a stranger could send someone the link to a consent page, and collect the code.
   */
  private async resume(site: Site, request: FastifyRequest, reply: FastifyReply) {
    const { id } = request.params as { id: string };
    if (!(await this.requests.mayResume(site.tenant, id, (await this.sessions.of(request))?.userId))) {
      return reply.redirect(site.consentUrl({ error: 'expired' }), 303);
    }
    // It resumes the request that its cookie names, whatever the path says, so the cookie is made to name this one.
    const signature = fastifyCookie.parse(request.headers.cookie ?? '')[`${RESUME_COOKIE}.sig`] ?? '';
    const cookies = { [RESUME_COOKIE]: id, [`${RESUME_COOKIE}.sig`]: signature };
    const headers = {
      cookie: Object.entries(cookies)
        .map((pair) => fastifyCookie.serialize(...pair))
        .join('; '),
    };
    const path = `${oauthPaths.authorization}/${encodeURIComponent(id)}`;
    return this.relay(site, reply, { method: 'GET', path, headers });
  }

  private postForm(path: string, site: Site, { body, headers }: FastifyRequest, reply: FastifyReply) {
    if (typeof body !== 'string') return refuse(reply, 400, 'invalid_request', `Send the parameters as ${FORM}.`);
    const form = new URLSearchParams(body);
    if (form.get('grant_type') === 'client_credentials') form.set('scope', scopeOf(form));
    // On a refresh, scopes can only narrow what was granted.
    else if (scopeOf(form) === GENERAL_SCOPE) form.delete('scope');
    else form.set('scope', scopeOf(form));
    const sent = { 'content-type': FORM, authorization: headers.authorization };
    return this.relay(site, reply, { method: 'POST', path, headers: sent, payload: form.toString() });
  }

  private async relay(site: Site, reply: FastifyReply, request: OAuthRequest) {
    const { statusCode, headers, rawPayload } = await this.server.answer(site, request);
    for (const name of ['content-type', 'location', 'set-cookie', 'www-authenticate']) {
      if (headers[name]) reply.header(name, headers[name]);
    }
    return reply.status(statusCode).send(rawPayload);
  }

  /** Answers the request if it is one too many. */
  private floods(limiter: RateLimiterMemory, { tenant }: Site, reply: FastifyReply): Promise<boolean> {
    return limiter.consume(`${tenant.tenantId} ${reply.request.ip}`).then(
      () => false,
      () => {
        reply.header('retry-after', '60');
        void refuse(reply, 429, 'too_many_requests', 'Too many requests from this address. Try again in a minute.');
        return true;
      },
    );
  }

  private async siteOf(request: FastifyRequest): Promise<Site> {
    const { tenant: slug } = request.params as { tenant: string };
    const found = slug && (await this.tenants.toSignInAt(slug));
    if (!found) throw notFound('tenant', slug);
    const tenant = this.database.tenant(found.id, 'system');
    if (found.suspendedAt) await requireUnsuspended(tenant);
    const publicUrl = this.settings.urlFor(request);
    return {
      tenant,
      issuer: issuerOf(publicUrl, slug),
      consentUrl: (query) => `${publicUrl}/consent?${new URLSearchParams({ tenant: slug, ...query }).toString()}`,
    };
  }
}
