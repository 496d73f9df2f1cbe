import { z } from 'zod';
import { type Severity, severities } from '../alert.ts';
import { DEFAULT_GROUP } from './server.ts';
import { name, secretName, type SecretRef, type TextOrSecret } from './values.ts';

/** `escalated`: its severity rose. `updated`: any other change. `resolved`: it was closed, in whichever way. */
const alertChanges = ['created', 'escalated', 'updated', 'acknowledged', 'resolved'] as const;
export type AlertChange = (typeof alertChanges)[number];

export const approvalEvents = ['approval.requested', 'approval.decided'] as const;
const alertEvents = alertChanges.map((change) => `alert.${change}` as const);

/** The events that a destination can take. */
const eventTypes = [...approvalEvents, ...alertEvents] as const;
export type EventType = (typeof eventTypes)[number];

/** The built-in destination, which mails the people whom a notification is for. */
export const PEOPLE = 'people';

/** Well below the deliveries that one control plane makes at once, so that no tenant can occupy them all. */
export const MAX_DESTINATIONS = 32;

const SECRET_HINT = 'This is a credential: write { secret: NAME }, and set TOOLGATE_SECRET_<NAME> for "toolgate apply"';
const secret = z.strictObject(
  {
    secret: secretName.describe(
      '"toolgate apply" hands it to the control plane from TOOLGATE_SECRET_<NAME>. With `via: gateway`, it is set on the gateway.',
    ),
  },
  SECRET_HINT,
);
const openUrl = z
  .url({ protocol: /^(https?|tls|tcp)$/, error: 'Write it in full, such as https://hooks.example.com/toolgate' })
  .refine((url) => !/^[^/]*\/\/[^/?#]*@/.test(url), 'Leave out the user name and password: credentials are secrets');

const address = z.email({ pattern: z.regexes.html5Email, error: 'Give one plain mail address' });

const tls = z
  .strictObject({
    ca: secret.optional().describe('PEM certificates to trust in place of the public authorities.'),
    cert: secret.optional().describe('A PEM client certificate.'),
    key: secret.optional().describe('The PEM key of the client certificate.'),
  })
  .refine(({ cert, key }) => !cert === !key, 'Give cert and key together');

const indexName = /^[a-z\d][a-z\d_.-]{0,99}$/;

const settings = {
  url: z.union([openUrl, secret]).optional().describe('A secret for slack and teams; tls://host:port for syslog.'),
  signingKey: secret.optional().describe('For webhook: whsec_ and 24 to 64 random bytes in base64.'),
  to: z.array(address).min(1).max(20).optional().describe('For mail.'),
  routingKey: secret.optional().describe('For pagerduty: the key of an Events API v2 integration.'),
  token: secret.optional().describe('For splunk: an HTTP Event Collector token.'),
  index: z
    .string()
    .regex(indexName, 'Use up to 100 small letters, digits, "_", "." or "-"')
    .optional()
    .describe("For splunk, by default the token's own. For elasticsearch and opensearch, by default toolgate."),
  apiKey: secret.optional().describe('For elasticsearch: an API key, in its encoded form.'),
  username: z
    .string()
    .regex(/^[^:]+$/, 'Leave out the colon')
    .optional()
    .describe('For elasticsearch and opensearch.'),
  password: secret.optional().describe('Goes with username.'),
  ruleId: z
    .string()
    .regex(/^dcr-[\da-f]{32}$/i, "Give the rule's immutable id: dcr- and 32 hexadecimal digits")
    .optional()
    .describe('For sentinel: the immutable id of the data collection rule.'),
  directoryId: z.guid().optional().describe('For sentinel: the Entra directory (tenant) of the application.'),
  clientId: z.guid().optional().describe('For sentinel: the application that may publish to the rule.'),
  clientSecret: secret.optional().describe("For sentinel: that application's secret."),
  format: z.enum(['cef', 'ocsf']).optional().describe('For syslog: what a message holds. By default cef.'),
  framing: z
    .enum(['length', 'newline'])
    .optional()
    .describe('For syslog: how messages are told apart. By default length.'),
  tls: tls.optional().describe('For a receiver with a private authority, or one that asks for a client certificate.'),
  auditStream: z.boolean().optional().describe('For a SIEM: also send every audit event from now on.'),
};
type Setting = keyof typeof settings;

interface Kind {
  needs: Setting[];
  takes?: Setting[];
  /** By default. */
  events: EventType[];
  minSeverity: Severity;
}

/** People hear that an alert began, grew worse or ended, and not of each further finding. */
const forPeople: Omit<Kind, 'needs'> = {
  events: [...approvalEvents, 'alert.created', 'alert.escalated', 'alert.resolved'],
  minSeverity: 'medium',
};
const siem = (needs: Setting[], takes: Setting[]): Kind => ({
  needs: ['url', ...needs],
  takes: ['auditStream', ...takes],
  events: alertEvents,
  minSeverity: 'info',
});

const kinds: Record<DestinationConfig['type'], Kind> = {
  webhook: { needs: ['url', 'signingKey'], takes: ['tls'], events: [...eventTypes], minSeverity: 'info' },
  slack: { needs: ['url'], ...forPeople },
  teams: { needs: ['url'], ...forPeople },
  mail: { needs: ['to'], ...forPeople },
  pagerduty: {
    needs: ['routingKey'],
    takes: ['url'],
    events: alertEvents.filter((event) => event !== 'alert.updated'),
    minSeverity: 'high',
  },
  splunk: siem(['token'], ['index', 'tls']),
  sentinel: siem(['ruleId', 'directoryId', 'clientId', 'clientSecret'], []),
  elasticsearch: siem([], ['index', 'apiKey', 'username', 'password', 'tls']),
  opensearch: siem([], ['index', 'username', 'password', 'tls']),
  syslog: siem([], ['format', 'framing', 'tls']),
};

export type DestinationConfig = {
  events: EventType[];
  minSeverity: Severity;
  /** The group whose gateways deliver. Absent if the control plane does. */
  group?: string;
  auditStream?: boolean;
  tls?: z.output<typeof tls>;
} & (
  | { type: 'webhook'; url: TextOrSecret; signingKey: SecretRef }
  | { type: 'slack'; url: SecretRef }
  | { type: 'teams'; url: SecretRef }
  | { type: 'mail'; to: string[] }
  | { type: 'pagerduty'; url: string; routingKey: SecretRef }
  | { type: 'splunk'; url: string; token: SecretRef; index?: string }
  | { type: 'sentinel'; url: string; ruleId: string; directoryId: string; clientId: string; clientSecret: SecretRef }
  | {
      type: 'elasticsearch' | 'opensearch';
      url: string;
      index?: string;
      apiKey?: SecretRef;
      username?: string;
      password?: SecretRef;
    }
  | { type: 'syslog'; url: TextOrSecret; format?: 'cef' | 'ocsf'; framing?: 'length' | 'newline' }
);

const written = z.strictObject({
  type: z
    .enum(Object.keys(kinds) as DestinationConfig['type'][])
    .describe('The kind of receiver, which decides the other keys.'),
  ...settings,
  events: z.array(z.enum(eventTypes)).optional().describe('The events that it takes. The default depends on its type.'),
  minSeverity: z.enum(severities).optional().describe('It takes no alert below this. The default depends on its type.'),
  via: z.enum(['control_plane', 'gateway']).optional().describe('Who connects to it. By default the control plane.'),
  group: name.optional().describe('With `via: gateway`: the group whose gateways deliver.'),
});

function urlMistake({ type, url }: z.output<typeof written>): string | undefined {
  if (url === undefined) return undefined;
  if (type === 'slack' || type === 'teams') return typeof url === 'string' ? SECRET_HINT : undefined;
  // A credential is bound to its address, which therefore has to be known.
  if (typeof url !== 'string') return type === 'webhook' || type === 'syslog' ? undefined : 'Write the address itself';
  if (type !== 'syslog') return /^http/i.test(url) ? undefined : 'Write an address that starts with https://';
  return /^t(ls|cp):\/\/[^/?#]+\/?$/i.test(url) ? undefined : 'Write it such as tls://siem.example.com:6514';
}

const destination = written
  .superRefine((value, context) => {
    const { type, events = [], via, group, apiKey, username, password } = value;
    const { needs, takes = [], events: usual } = kinds[type];
    const refuse = (key: string, message?: string | false) =>
      message && context.addIssue({ code: 'custom', path: [key], message });
    const subject = `${/^[eo]/.test(type) ? 'An' : 'A'} ${type} destination`;

    for (const key of Object.keys(settings) as Setting[]) {
      if (value[key] === undefined) refuse(key, needs.includes(key) && `${subject} needs it`);
      else refuse(key, ![...needs, ...takes].includes(key) && `${subject} takes no ${key}: remove it`);
    }
    refuse('url', urlMistake(value));
    refuse(username ? 'password' : 'username', !username !== !password && 'Give username and password together');
    refuse('apiKey', !!apiKey && !!username && 'Give either apiKey, or username and password');
    const isOnlyForAlerts = !usual.includes('approval.requested');
    const hasApprovals = events.some((event) => event.startsWith('approval.'));
    refuse('events', isOnlyForAlerts && hasApprovals && `${subject} takes only alert events`);
    refuse(
      'via',
      via === 'gateway' && type === 'mail' && "Mail goes through the control plane's mail server: remove it",
    );
    refuse('group', !!group && via !== 'gateway' && 'Add via: gateway, or remove it');
  })
  .transform(({ via, group = DEFAULT_GROUP, ...value }) => {
    const { events, minSeverity } = kinds[value.type];
    return {
      ...(value.type === 'pagerduty' && { url: 'https://events.pagerduty.com' }),
      ...value,
      events: value.events ?? events,
      minSeverity: value.minSeverity ?? minSeverity,
      ...(via === 'gateway' && { group }),
    } as DestinationConfig;
  });

export const notifications = z
  .record(name, destination)
  .refine((all) => !Object.hasOwn(all, PEOPLE), {
    path: [PEOPLE],
    error: `${PEOPLE} is the built-in destination for mail to people: choose another name`,
  })
  .refine((all) => Object.keys(all).length <= MAX_DESTINATIONS, `Use at most ${MAX_DESTINATIONS} destinations`);
