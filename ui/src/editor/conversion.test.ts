import { expect, test } from 'vitest';

import type { AnswerContent, Block, Evidence, Inline } from '../lib/protocol';
import { buildDocument, serializeDocument } from './conversion';
import { schema } from './schema';

const buildText = (text: string): Inline => ({ type: 'text', text });
const buildParagraph = (...content: Inline[]): Block => ({ type: 'paragraph', content });
const EVIDENCE: Evidence = { n: 2, copy: 2, span: { start: 3, end: 9 }, page: 4, quote: 'quoted', heads: [] };

test('keeps every kind of node and the selected passages', () => {
  const paragraph = buildParagraph(
    { type: 'strong', content: [buildText('a '), { type: 'emphasis', content: [buildText('b')] }] },
    buildText(' $5 [9] *c* '),
    { type: 'emphasis', content: [{ type: 'strong', content: [{ type: 'code', text: 'x' }] }, buildText(' d')] },
    { type: 'citation', n: 1 },
    { type: 'break' },
    { type: 'link', url: 'https://a.example/', content: [buildText('link')] },
    { type: 'mark', text: 'marked' },
    { type: 'math', latex: 'x^2', is_display: true },
  );
  const content: AnswerContent = {
    blocks: [
      { type: 'heading', level: 4, content: [buildText('Title')] },
      paragraph,
      {
        type: 'list',
        start: 0,
        items: [[{ type: 'list', start: null, items: [[paragraph]] }], [paragraph, paragraph]],
      },
      { type: 'quote', blocks: [{ type: 'code', language: 'py', text: 'a\n\n  b' }] },
      { type: 'rule' },
      {
        type: 'table',
        align: ['center', 'end'],
        rows: [
          [[], [buildText('h')]],
          [[buildText('a'), { type: 'break' }, buildText('b')], [{ type: 'citation', n: 2 }]],
        ],
      },
    ],
    passages: [{ citation_index: 4, evidence: EVIDENCE }],
  };
  const document = buildDocument(content, 'id');
  document.check();
  expect(serializeDocument(document)).toEqual(content);
});

test('joins the paragraphs of a cell, and splits a merged cell', () => {
  const { doc, table, table_row: row, table_cell: cell, paragraph } = schema.nodes;
  const buildCell = (colspan: number, ...texts: string[]): ReturnType<typeof cell.create> =>
    cell.create(
      { colspan },
      texts.map((text) => paragraph.create(null, schema.text(text))),
    );
  const rows = [row.create(null, buildCell(2, 'a', 'b')), row.create(null, [buildCell(1, 'c'), buildCell(1, 'd')])];
  expect(serializeDocument(doc.create(null, table.create(null, rows))).blocks[0]).toMatchObject({
    rows: [
      [[buildText('a'), { type: 'break' }, buildText('b')], []],
      [[buildText('c')], [buildText('d')]],
    ],
  });
});
