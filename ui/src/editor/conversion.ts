// Lossless conversion between the answer tree and a ProseMirror document.

import type { Mark, Node } from 'prosemirror-model';
import { TableMap } from 'prosemirror-tables';

import type { AnswerContent, Block, CitedPassage, Inline } from '../lib/protocol';
import { type CitationAttributes, schema } from './schema';

const { nodes, marks } = schema;
/** The marks that become nodes with children in the answer tree. */
const CONTAINER_MARK_TYPES = [marks.emphasis, marks.strong, marks.link];

export function buildDocument({ blocks, passages }: AnswerContent, conversationId: string): Node {
  const passagesByIndex = new Map(passages.map(({ citation_index: index, evidence }) => [index, evidence]));
  let citationCount = 0;

  function buildInlines(inlines: Inline[], activeMarks: readonly Mark[] = []): Node[] {
    const buildText = (text: string, mark?: Mark): Node[] =>
      text ? [schema.text(text, mark?.addToSet(activeMarks) ?? activeMarks)] : [];
    const buildMarked = (content: Inline[], mark: Mark): Node[] => buildInlines(content, mark.addToSet(activeMarks));
    return inlines.flatMap((inline): Node | Node[] => {
      switch (inline.type) {
        case 'text':
          return buildText(inline.text);
        case 'code':
          return buildText(inline.text, marks.code.create());
        case 'mark':
          return buildText(inline.text, marks.highlight.create());
        case 'strong':
        case 'emphasis':
          return buildMarked(inline.content, marks[inline.type].create());
        case 'link':
          return buildMarked(inline.content, marks.link.create({ url: inline.url }));
        case 'claim':
          return buildMarked(inline.content, marks.claim.create({ index: inline.index }));
        case 'citation': {
          const passage = passagesByIndex.get(citationCount++) ?? null;
          return nodes.citation.create({ conversationId, sourceNumber: inline.n, passage }, null, activeMarks);
        }
        case 'math':
          return nodes.math.create({ latex: inline.latex, isDisplay: inline.is_display }, null, activeMarks);
        case 'break':
          return nodes.line_break.create(null, null, activeMarks);
      }
    });
  }

  /** A container needs at least one child. */
  function buildBlocks(children: Block[]): Node[] {
    return children.length > 0 ? children.map(buildBlock) : [nodes.paragraph.create()];
  }

  function buildBlock(block: Block): Node {
    switch (block.type) {
      case 'paragraph':
        return nodes.paragraph.create(null, buildInlines(block.content));
      case 'heading':
        return nodes.heading.create({ level: block.level }, buildInlines(block.content));
      case 'list': {
        const items = block.items.map((item) => nodes.list_item.create(null, buildBlocks(item)));
        return block.start === null
          ? nodes.bullet_list.create(null, items)
          : nodes.ordered_list.create({ order: block.start }, items);
      }
      case 'quote':
        return nodes.quote.create(null, buildBlocks(block.blocks));
      case 'code':
        return nodes.code_block.create({ language: block.language }, block.text ? schema.text(block.text) : null);
      case 'table': {
        const rows = block.rows.map((row, rowIndex) => {
          const cells = row.map((content, columnIndex) => {
            // An empty cell of the header row labels nothing.
            const cellType = rowIndex === 0 && content.length > 0 ? nodes.table_header : nodes.table_cell;
            return cellType.create({ align: block.align[columnIndex] }, buildBlock({ type: 'paragraph', content }));
          });
          return nodes.table_row.create(null, cells);
        });
        return nodes.table.create(null, rows);
      }
      case 'rule':
        return nodes.rule.create();
    }
  }

  return nodes.doc.create(null, buildBlocks(blocks));
}

export function serializeDocument(document: Node): AnswerContent {
  const passages: CitedPassage[] = [];
  let citationCount = 0;
  document.descendants(({ type, attrs }) => {
    if (type !== nodes.citation) return;
    const { passage } = attrs as CitationAttributes;
    if (passage) passages.push({ citation_index: citationCount, evidence: passage });
    citationCount += 1;
  });
  return { blocks: serializeBlocks(document), passages };
}

function serializeBlocks(parent: Node): Block[] {
  return parent.children.map(serializeBlock);
}

function serializeBlock(node: Node): Block {
  switch (node.type) {
    case nodes.heading:
      return { type: 'heading', level: node.attrs.level, content: serializeInlines(node.children) };
    case nodes.bullet_list:
      return { type: 'list', start: null, items: node.children.map(serializeBlocks) };
    case nodes.ordered_list: {
      // A pasted list can have any `start` attribute.
      const start = /^\d{1,9}$/.test(String(node.attrs.order)) ? node.attrs.order : 1;
      return { type: 'list', start, items: node.children.map(serializeBlocks) };
    }
    case nodes.quote:
      return { type: 'quote', blocks: serializeBlocks(node) };
    case nodes.code_block:
      return { type: 'code', language: node.attrs.language, text: node.textContent };
    case nodes.table:
      return serializeTable(node);
    case nodes.rule:
      return { type: 'rule' };
    default:
      return { type: 'paragraph', content: serializeInlines(node.children) };
  }
}

/** A merged cell, which only pasting creates, has its content in its first row and column. */
function serializeTable(table: Node): Block {
  const { map: cellOffsets, width, height } = TableMap.get(table);
  const visitedOffsets = new Set<number>();
  const cells = cellOffsets.map((offset) => {
    const cell = visitedOffsets.has(offset) ? null : table.nodeAt(offset);
    visitedOffsets.add(offset);
    return cell;
  });
  const serializeCell = (cell: Node | null): Inline[] =>
    (cell?.children ?? []).flatMap(({ children }, index) =>
      serializeInlines(index === 0 ? children : [nodes.line_break.create(), ...children]),
    );
  return {
    type: 'table',
    align: cells.slice(0, width).map((cell) => cell?.attrs.align ?? 'start'),
    rows: Array.from({ length: height }, (_, row) => cells.slice(row * width, (row + 1) * width).map(serializeCell)),
  };
}

/** Of the marks that start at a node, the one that extends furthest becomes the outermost. */
function serializeInlines(children: readonly Node[], openMarks: Mark[] = []): Inline[] {
  const inlines: Inline[] = [];
  let nextIndex = 0;
  children.forEach((child, index) => {
    if (index < nextIndex) return;
    const findEndIndex = (mark: Mark): number => {
      let endIndex = index;
      while (mark.isInSet(children[endIndex]?.marks ?? [])) endIndex += 1;
      return endIndex;
    };
    const [mark] = child.marks
      .filter((mark) => CONTAINER_MARK_TYPES.includes(mark.type) && !mark.isInSet(openMarks))
      .toSorted((left, right) => findEndIndex(right) - findEndIndex(left));
    if (!mark) {
      inlines.push(serializeLeaf(child));
      return;
    }
    nextIndex = findEndIndex(mark);
    const content = serializeInlines(children.slice(index, nextIndex), [...openMarks, mark]);
    if (mark.type === marks.link) inlines.push({ type: 'link', url: mark.attrs.url, content });
    else inlines.push({ type: mark.type === marks.strong ? 'strong' : 'emphasis', content });
  });
  return inlines;
}

function serializeLeaf(node: Node): Inline {
  if (node.type === nodes.citation) return { type: 'citation', n: node.attrs.sourceNumber };
  if (node.type === nodes.math) return { type: 'math', latex: node.attrs.latex, is_display: node.attrs.isDisplay };
  if (node.type === nodes.line_break) return { type: 'break' };
  // Rust rejects a string with a lone surrogate.
  const text = node.textContent.toWellFormed();
  if (marks.code.isInSet(node.marks)) return { type: 'code', text };
  return { type: marks.highlight.isInSet(node.marks) ? 'mark' : 'text', text };
}
