import { proxyTrustOf, type ServerCertificate } from '@toolgate/serving';
import type { FastifyRequest } from 'fastify';

type Chosen = Partial<Omit<Settings, 'url' | 'urlFor' | 'noteListening'>>;

/** What the operator chose, and no tenant can change. */
export class Settings {
  readonly publicUrl: string | undefined;
  /** `host` or `host:port`: where tenants' URLs may lead although the address is not public. */
  readonly allowPrivateHosts: string[];
  /** How often each person is checked with their identity provider. */
  readonly recheckMs: number;
  /** The reverse proxies whose X-Forwarded headers are believed. */
  readonly proxies: ReturnType<typeof proxyTrustOf>;
  /** If it serves TLS itself. */
  readonly certificate: ServerCertificate | undefined;
  /** Whether anybody with a mail address may create a tenant. */
  readonly allowSignUp: boolean;
  /** The built `config/reading/thread.ts`. Run from source, the control plane reads even long configs in its own thread. */
  readonly configReader: URL | undefined;
  private listeningAt = '';

  constructor(chosen: Chosen) {
    this.publicUrl = chosen.publicUrl;
    this.allowPrivateHosts = chosen.allowPrivateHosts ?? [];
    this.recheckMs = chosen.recheckMs ?? 300_000;
    this.proxies = chosen.proxies ?? proxyTrustOf();
    this.certificate = chosen.certificate;
    this.allowSignUp = chosen.allowSignUp ?? false;
    this.configReader = chosen.configReader;
  }

  /** The control plane's address where no request tells it, as in a job. */
  get url(): string {
    return (this.publicUrl || this.listeningAt).replace(/\/+$/, '');
  }

  noteListening(url: string): void {
    this.listeningAt = url;
  }

  /** The control plane's address for the sender of this request, without a final slash. */
  urlFor({ protocol, host }: FastifyRequest): string {
    return (this.publicUrl || `${protocol}://${host}`).replace(/\/+$/, '');
  }
}
