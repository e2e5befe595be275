// The ProseMirror schema of an answer. It has a node or mark for every node of the answer tree.

import { type DOMOutputSpec, type NodeSpec, Schema } from 'prosemirror-model';
import { bulletList, listItem, orderedList } from 'prosemirror-schema-list';
import { tableNodes } from 'prosemirror-tables';

import type { Evidence } from '../lib/protocol';

export type CitationAttributes = {
  /** A source number has a meaning only within this conversation. */
  conversationId: string;
  sourceNumber: number;
  /** The words that the user selected for the citation. */
  passage: Evidence | null;
};

const HEADING_LEVELS = [1, 2, 3, 4, 5, 6];
const PASSAGE_PATTERN = /^(\d{1,9}):(\d{1,9}):(\d{1,9})$/;

/** Only the location of a passage is in the DOM. The engine rebuilds its other fields. */
function parseCitation({ dataset }: HTMLElement): CitationAttributes {
  const sourceNumber = Number(dataset.sourceNumber);
  const [, copy, start, end] = PASSAGE_PATTERN.exec(dataset.passage ?? '')?.map(Number) ?? [];
  const hasPassage = copy !== undefined && start !== undefined && end !== undefined;
  return {
    conversationId: dataset.conversationId ?? '',
    sourceNumber,
    passage: hasPassage ? { n: sourceNumber, copy, span: { start, end }, page: null, quote: '', heads: [] } : null,
  };
}

function renderCitation({ conversationId, sourceNumber, passage }: CitationAttributes): DOMOutputSpec {
  const attributes = {
    class: 'citation',
    title: `Source ${sourceNumber}. Click to open it`,
    'data-conversation-id': conversationId,
    'data-source-number': sourceNumber,
    'data-passage': passage && `${passage.copy}:${passage.span.start}:${passage.span.end}`,
  };
  return ['span', attributes, ['span', '['], String(sourceNumber), ['span', ']']];
}

const nodes = {
  doc: { content: 'block+' },
  paragraph: { group: 'block', content: 'inline*', parseDOM: [{ tag: 'p' }], toDOM: () => ['p', { dir: 'auto' }, 0] },
  heading: {
    group: 'block',
    content: 'inline*',
    attrs: { level: { default: 2 } },
    defining: true,
    parseDOM: HEADING_LEVELS.map((level) => ({ tag: `h${level}`, attrs: { level } })),
    toDOM: ({ attrs: { level } }) => [
      `h${level}`,
      { role: 'heading', 'aria-level': Math.max(3, level + 1), dir: 'auto' },
      0,
    ],
  },
  bullet_list: { ...bulletList, group: 'block', content: 'list_item+' },
  ordered_list: { ...orderedList, group: 'block', content: 'list_item+' },
  list_item: { ...listItem, content: 'block+' },
  quote: {
    group: 'block',
    content: 'block+',
    defining: true,
    parseDOM: [{ tag: 'blockquote' }],
    toDOM: () => ['blockquote', 0],
  },
  code_block: {
    group: 'block',
    content: 'text*',
    marks: '',
    attrs: { language: { default: '' } },
    code: true,
    defining: true,
    parseDOM: [
      { tag: 'pre', preserveWhitespace: 'full', getAttrs: ({ dataset }) => ({ language: dataset.language ?? '' }) },
    ],
    toDOM: ({ attrs }) => ['pre', { dir: 'ltr', 'data-language': attrs.language }, ['code', 0]],
  },
  rule: { group: 'block', parseDOM: [{ tag: 'hr' }], toDOM: () => ['hr'] },
  ...tableNodes({
    tableGroup: 'block',
    cellContent: 'paragraph+',
    cellAttributes: {
      align: {
        default: 'start',
        getFromDOM: ({ dataset: { align } }) => (align === 'center' || align === 'end' ? align : 'start'),
        setDOMAttr: (align, attributes) => (attributes['data-align'] = align),
      },
    },
  }),
  text: { group: 'inline' },
  citation: {
    group: 'inline',
    inline: true,
    atom: true,
    // A click opens the source. If it also selected the node, the next key would replace the citation.
    selectable: false,
    attrs: { conversationId: {}, sourceNumber: {}, passage: { default: null } },
    leafText: ({ attrs }) => `[${attrs.sourceNumber}]`,
    parseDOM: [{ tag: 'span[data-source-number]', getAttrs: parseCitation }],
    toDOM: ({ attrs }) => renderCitation(attrs as CitationAttributes),
  },
  math: {
    group: 'inline',
    inline: true,
    atom: true,
    attrs: { latex: {}, isDisplay: { default: false } },
    leafText: ({ attrs }) => attrs.latex,
    parseDOM: [
      {
        tag: 'span[data-latex]',
        getAttrs: ({ dataset }) => ({ latex: dataset.latex, isDisplay: dataset.isDisplay === 'true' }),
      },
    ],
    toDOM: ({ attrs }) => ['span', { 'data-latex': attrs.latex, 'data-is-display': attrs.isDisplay }, attrs.latex],
  },
  line_break: {
    group: 'inline',
    inline: true,
    selectable: false,
    linebreakReplacement: true,
    leafText: () => '\n',
    parseDOM: [{ tag: 'br' }],
    toDOM: () => ['br'],
  },
} satisfies Record<string, NodeSpec>;

export const schema = new Schema({
  nodes,
  marks: {
    emphasis: {
      parseDOM: [{ tag: 'em' }, { tag: 'i' }, { style: 'font-style=italic' }],
      toDOM: () => ['em', 0],
    },
    strong: {
      // Google Docs wraps all copied text in a `b` element of normal weight.
      parseDOM: [{ tag: 'strong' }, { tag: 'b', getAttrs: ({ style }) => style.fontWeight !== 'normal' && null }],
      toDOM: () => ['strong', 0],
    },
    // It has no `href`, so that a click cannot navigate the web view, and a link pasted from elsewhere becomes text.
    link: {
      attrs: { url: {} },
      inclusive: false,
      parseDOM: [{ tag: 'span[data-url]', getAttrs: ({ dataset }) => ({ url: dataset.url }) }],
      toDOM: ({ attrs }) => ['span', { class: 'link', 'data-url': attrs.url, title: attrs.url }, 0],
    },
    code: { code: true, inclusive: false, parseDOM: [{ tag: 'code' }], toDOM: () => ['code', 0] },
    highlight: { inclusive: false, parseDOM: [{ tag: 'mark' }], toDOM: () => ['mark', 0] },
    // Only in the document of a checked answer, which is never edited. See `claim-ranges.ts`.
    claim: { attrs: { index: {} } },
  },
});
