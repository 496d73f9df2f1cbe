import { isLoopback, type Message, messageOf, type Outcome } from '@toolgate/contracts';
import { DELIVERED, LINK_LABEL } from '@toolgate/delivery';
import type { NodemailerError } from 'nodemailer';
import { Service } from '../../container.ts';
import { MailSettings } from '../../mail-settings.ts';
import { Runtime } from '../../runtime.ts';

export const NO_MAIL_SERVER = 'The control plane has no mail server. Its operator can set SMTP_URL and SMTP_FROM.';

type Mail = Pick<Message, 'id' | 'timestamp' | 'subject' | 'lines' | 'url'>;

const escape = (text: string) => text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

const contentOf = ({ subject, lines, url }: Mail) => ({
  // Mail programs would decode =?…?= into other text.
  subject: subject.replaceAll('=?', '= ?'),
  text: [subject, '', ...lines, '', url, ''].join('\n'),
  html: [
    `<h2>${escape(subject)}</h2>`,
    ...lines.map((line) => `<p>${escape(line)}</p>`),
    `<p><a href="${escape(url)}">${LINK_LABEL}</a></p>`,
  ].join('\n'),
});

/** Passwords and invitation links leave this machine only under TLS, unless the URL itself says otherwise. */
function withTlsPolicy(text: string): string {
  const url = new URL(text);
  // A relay on this machine usually has a certificate that it signed itself.
  const [option, value] = isLoopback(url.hostname) ? ['tls.rejectUnauthorized', 'false'] : ['requireTLS', 'true'];
  if (!url.searchParams.has(option)) url.searchParams.set(option, value);
  return url.href;
}

/** Tenants get codes only: the server's own words are for its operator. */
function outcomeOf({ code, command, response = '', responseCode = 0 }: NodemailerError): Outcome {
  const problem = responseCode
    ? `The mail server answered ${responseCode} to ${command}.`
    : `The mail server did not take the message (${code}).`;
  const isPermanent = responseCode ? responseCode >= 500 : ['EAUTH', 'ENOAUTH', 'ETLS', 'EENVELOPE'].includes(code!);
  if (!isPermanent) return { kind: 'retry', problem };
  // A server that will not relay for us says so about each recipient.
  const isNoRelay = command === 'RCPT TO' && (responseCode === 530 || /\b5\.7\.\d|relay/i.test(response));
  const isAboutMessage = ['RCPT TO', 'DATA', 'API'].includes(command!) && code !== 'ENOAUTH' && !isNoRelay;
  if (isAboutMessage) return { kind: 'reject', problem };
  return { kind: 'pause', problem: `${problem} The control plane's operator should check SMTP_URL and SMTP_FROM.` };
}

@Service()
export class Mailer {
  constructor(
    private readonly settings: MailSettings,
    private readonly runtime: Runtime,
  ) {}

  async send(address: string, message: Mail, signal: AbortSignal): Promise<Outcome> {
    if (!this.settings.server) return { kind: 'pause', problem: NO_MAIL_SERVER };
    const { url, from } = this.settings.server;
    const { createTransport } = await import('nodemailer');
    const transport = createTransport(withTlsPolicy(url));
    try {
      await transport.sendMail({
        ...contentOf(message),
        from,
        to: { name: '', address },
        date: new Date(message.timestamp),
        messageId: `<${message.id}@${/@([^@>]+)>?$/.exec(from)![1]}>`,
        headers: { 'Auto-Submitted': 'auto-generated' },
        signal,
      });
      return DELIVERED;
    } catch (error) {
      this.runtime.log.warn({ messageId: message.id }, `A mail was not sent: ${messageOf(error)}`);
      return outcomeOf(error as NodemailerError);
    } finally {
      transport.close();
    }
  }
}
