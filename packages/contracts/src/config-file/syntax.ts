import { Composer, isAlias, isScalar, Lexer, Parser, visit } from 'yaml';
import type { Alias, CST, ErrorCode, LineCounter, Node, YAMLError } from 'yaml';
import type { Format } from './format.ts';
import type { Mistake } from './mistake.ts';

export interface Syntax {
  root: Node;
  aliases: Map<Alias, Node>;
}

export const MAX_DEPTH = 64;
const MAX_TOKENS = 1_000_000;

type Wording = readonly [message: string, remedy: string];

const QUOTE_IT = "Put the whole value in 'single quotes'.";
const misplaced: Wording = [
  'This line does not fit with those around it.',
  'Indent the keys of one level equally, follow each with ": ", and quote a value that holds ": " or starts with a symbol.',
];
const unclosed: Wording = [
  'A quote or bracket that opens here is not closed, or a comma is missing inside it.',
  'Close it, and separate the items inside [ ] and { } with commas.',
];
const unknownAlias: Wording = [
  'YAML reads a leading * as a reference to an anchor, and there is none of this name.',
  'Put a pattern in quotes, such as "*" or "*_list". Define an &anchor above its first use.',
];
export const tagged: Wording = ['YAML reads a leading ! as a tag, and Toolgate has none.', QUOTE_IT];
export const typographic: Wording = [
  'This text has a curly quote or an invisible space, as word processors write them.',
  'Type it again with plain spaces and straight quotes.',
];
const fenced: Wording = ['This line is a Markdown code fence.', 'Remove the lines that start with ```.'];
export const tooDeep: Wording = [
  'This is nested too deeply, or refers to itself.',
  'Flatten it, and use no anchor inside its own value.',
];

// The parser's own messages quote the text, which may be a credential.
const wordings: Partial<Record<ErrorCode, Wording>> = {
  TAB_AS_INDENT: ['This line is indented with a tab.', 'Indent with spaces.'],
  BAD_DQ_ESCAPE: ['A backslash inside "double quotes" starts an escape, and this one is not valid.', QUOTE_IT],
  BAD_SCALAR_START: ['A value cannot start with this character.', QUOTE_IT],
  BLOCK_AS_IMPLICIT_KEY: ['This value holds ": ", which YAML reads as the end of a key.', QUOTE_IT],
  UNEXPECTED_TOKEN: [
    'YAML does not expect this text here.',
    'Check the indentation and the brackets. If a value starts with a quote or a symbol, quote all of it.',
  ],
  TAG_RESOLVE_FAILED: tagged,
};

const closers: Record<string, string> = { '[': ']', '{': '}', '"': '"', "'": "'" };
const mistakeAt = (offset: number, [message, remedy]: Wording): Mistake => ({ path: [], message, remedy, offset });
const isBlank = (node: Node | null) => !node || (isScalar(node) && node.value === null);

/** Stops at the limits, before the cost of a huge or deeply nested text is paid. */
function tokenize(
  text: string,
  lines: LineCounter,
  ifLarge: string,
): { tokens: CST.Token[]; hasAlias: boolean } | Mistake {
  const parser = new Parser(lines.addNewLine);
  const tokens: CST.Token[] = [];
  let count = 0;
  let hasAlias = false;
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) tokens.push(token);
    hasAlias ||= lexeme.startsWith('*');
    if (parser.stack.length > MAX_DEPTH) return mistakeAt(parser.offset, tooDeep);
    if (++count > MAX_TOKENS) return mistakeAt(parser.offset, ['The file holds too many values.', ifLarge]);
  }
  return { tokens: [...tokens, ...parser.end()], hasAlias };
}

function explainFirst(error: YAMLError, all: YAMLError[], text: string): Mistake {
  const lineStart = text.slice(0, error.pos[0]).lastIndexOf('\n') + 1;
  const [line = ''] = text.slice(lineStart).split('\n', 1);
  if (line.startsWith('```')) return mistakeAt(lineStart, fenced);
  if (/[\u00a0\u200b]/.test(line)) return mistakeAt(lineStart, typographic);
  // After a key's colon it makes the line one text, and the parser stumbles only later.
  const key = /^ *[\w.-]+:[\u00a0\u200b]/m.exec(text.slice(0, lineStart));
  if (key) return mistakeAt(key.index, typographic);
  // A key that is indented too far runs on from the value above it, and the parser blames that value.
  const runOn = all.find(({ code, pos }) => code === 'MULTILINE_IMPLICIT_KEY' && pos[0] === error.pos[0]);
  if (runOn && error.code === 'BLOCK_AS_IMPLICIT_KEY') return mistakeAt(runOn.pos[1], misplaced);
  return mistakeAt(error.pos[0], wordings[error.code] ?? misplaced);
}

/** Reports only the first mistake: those after it are mostly its echoes. */
export function parseSyntax(text: string, lines: LineCounter, remedies: Format['remedies']): Syntax | Mistake {
  const read = tokenize(text, lines, remedies.large);
  if ('offset' in read) return read;
  // The parser's own check for repeated keys takes quadratic time.
  const documents = [...new Composer({ schema: 'core', uniqueKeys: false }).compose(read.tokens)];
  const [document, second] = documents.filter(({ contents, errors }) => errors.length > 0 || !isBlank(contents));
  if (!document) return mistakeAt(0, ['The file is empty.', remedies.empty]);

  const [error] = document.errors.toSorted((a, b) => a.pos[0] - b.pos[0]);
  const anchors = new Map<string, Node>();
  const aliases = new Map<Alias, Node>();
  let mistake = error && explainFirst(error, document.errors, text);
  // The walk is slow, and most files need none.
  if (error || read.hasAlias)
    visit(document, {
      Node(_, node) {
        const [start = 0, end = 0] = node.range ?? [];
        if (error && start > error.pos[0]) return visit.BREAK;
        if (node.anchor) anchors.set(node.anchor, node);
        // The parser notices a missing quote or bracket only lines later.
        const closer = isScalar(node) || ('flow' in node && node.flow) ? closers[text[start]!] : undefined;
        if (error && closer && text[end - 1] !== closer && !wordings[error.code]) mistake = mistakeAt(start, unclosed);
        if (!isAlias(node)) return undefined;
        const target = anchors.get(node.source);
        if (target) return void aliases.set(node, target);
        mistake = mistakeAt(start, unknownAlias);
        return visit.BREAK;
      },
    });
  if (mistake) return mistake;
  if (second) return mistakeAt(second.range[0], ['A second document starts here.', remedies.several]);
  return { root: document.contents!, aliases };
}
