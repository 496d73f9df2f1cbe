import type { Message } from '@toolgate/contracts';
import { LINK_LABEL, oneByOne, type SettingsOf } from '../format.ts';
import { outcomeOf } from '../http.ts';

const MAX_HEADER = 150;
const payloadErrors = ['invalid_payload', 'invalid_blocks', 'invalid_blocks_format', 'no_text'];
const setupErrors = [
  'action_prohibited',
  'channel_is_archived',
  'channel_not_found',
  'invalid_token',
  'no_active_hooks',
  'no_service',
  'no_service_id',
  'no_team',
  'posting_to_general_channel_denied',
  'team_disabled',
  'user_not_found',
];

/** Otherwise text could ping a channel or disguise a link. Slack decodes these three and no others. */
const escape = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

/** `*` and `_` have no escape, so foreign text is never mrkdwn. */
const plain = (text: string) => ({ type: 'plain_text', text: escape(text), emoji: false });

function payloadOf({ subject, lines, url }: Message) {
  const title = plain(subject);
  const link = `<${escape(url).replaceAll('|', '%7C')}|${LINK_LABEL}>`;
  return {
    text: title.text,
    mrkdwn: false,
    unfurl_links: false,
    unfurl_media: false,
    blocks: [
      { type: title.text.length <= MAX_HEADER ? 'header' : 'section', text: title },
      ...lines.map((line) => ({ type: 'section', text: plain(line) })),
      { type: 'section', text: { type: 'mrkdwn', text: link, verbatim: true } },
    ],
  };
}

export const slack = oneByOne<SettingsOf<'slack'>>(async (message, { url }, wire) => {
  const response = await wire.post(url, JSON.stringify(payloadOf(message)));
  const answer = (await response.text()).trim();
  const code = [...payloadErrors, ...setupErrors].find((known) => known === answer);
  return outcomeOf(response, payloadErrors.includes(answer) && 'reject', code);
});
