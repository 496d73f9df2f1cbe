/** A node of the Atlassian Document Format. */
export interface Node {
  type: string;
  text?: string;
  attrs?: { text?: string; url?: string; shortName?: string; title?: string; timestamp?: string; state?: string };
  marks?: { attrs?: { href?: string } }[];
  content?: Node[];
}

const endings: Record<string, string> = {
  paragraph: '\n',
  heading: '\n',
  codeBlock: '\n',
  hardBreak: '\n',
  taskItem: '\n',
  decisionItem: '\n',
  blockCard: '\n',
  embedCard: '\n',
  tableRow: '\n',
  media: '[attachment]\n',
  mediaInline: '[attachment]',
};

/** What a node says itself, before its content. */
function ownTextOf({ type, text, attrs = {} }: Node): string {
  if (type === 'date') return new Date(Number(attrs.timestamp)).toJSON()?.slice(0, 10) ?? '';
  if (type === 'taskItem') return attrs.state === 'DONE' ? '[x] ' : '[ ] ';
  if (attrs.title) return `${attrs.title}\n`;
  return text ?? attrs.text ?? attrs.url ?? attrs.shortName ?? '';
}

function flatten(node: Node): string {
  const { type, marks = [], content = [] } = node;
  const own = ownTextOf(node);
  const links = marks.flatMap((mark) => (mark.attrs?.href && mark.attrs.href !== own ? ` [${mark.attrs.href}]` : []));
  return own + links.join('') + content.map(flatten).join('') + (endings[type] ?? '');
}

export const textOf = (document: Node | null | undefined): string => (document ? flatten(document).trimEnd() : '');

/** In text nodes, nothing is markup or a mention. Jira refuses an empty one. */
export const documentOf = (text: string) => ({
  type: 'doc',
  version: 1,
  content: text
    .split(/\r?\n/)
    .map((line) => ({ type: 'paragraph', content: line ? [{ type: 'text', text: line }] : [] })),
});
