import { expect, test } from 'vitest';
import { textOf } from './document.ts';

const text = (words) => ({ type: 'text', text: words });
const paragraph = (...content) => ({ type: 'paragraph', content });
const task = (state, words) => ({ type: 'taskItem', attrs: { state }, content: [text(words)] });

test.each([
  [paragraph(text('Pay by '), { type: 'date', attrs: { timestamp: '1772409600000' } }), 'Pay by 2026-03-02'],
  [paragraph(text('Pay by'), { type: 'date', attrs: { timestamp: 'soon' } }), 'Pay by'],
  [{ type: 'taskList', content: [task('DONE', 'Refund'), task('TODO', 'Reply')] }, '[x] Refund\n[ ] Reply'],
  [{ type: 'expand', attrs: { title: 'Old prices' }, content: [paragraph(text('12 EUR'))] }, 'Old prices\n12 EUR'],
  [paragraph(text('See '), { type: 'mediaInline', attrs: { id: 'f' } }), 'See [attachment]'],
])('what a node holds in its attributes is kept: %#', (node, expected) => {
  expect(textOf({ type: 'doc', content: [node] })).toBe(expected);
});
