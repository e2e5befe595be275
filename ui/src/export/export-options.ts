// The choices of the export dialog, and the request that they stand for.

import type { Block, CitationStyle, ExportRequest, Turn } from '../lib/protocol';

export const EXPORT_KINDS = [
  { id: 'hand_in', name: 'To hand in', description: 'A title, citations in the text and a reference list.' },
  { id: 'evidence', name: 'With evidence', description: 'The source’s words in a footnote, and each warning.' },
  { id: 'data', name: 'References and data', description: 'For a reference manager or another program.' },
] as const;

export const CITATION_STYLES = [
  { id: 'apa', name: 'APA' },
  { id: 'mla', name: 'MLA' },
  { id: 'chicago', name: 'Chicago' },
  { id: 'vancouver', name: 'Vancouver' },
] as const satisfies { id: CitationStyle; name: string }[];

export const DOCUMENT_FORMATS = [
  { id: 'docx', name: 'Word' },
  { id: 'md', name: 'Markdown' },
  { id: 'html', name: 'Web page' },
  { id: 'print', name: 'PDF or print' },
] as const;

const DATA_FORMATS = [
  { id: 'references', name: 'Reference list', requirement: 'citation' },
  { id: 'ris', name: 'RIS', requirement: 'citation' },
  { id: 'bib', name: 'BibTeX', requirement: 'citation' },
  { id: 'xlsx', name: 'Spreadsheet', requirement: 'table' },
  { id: 'json', name: 'Data, with every step', requirement: 'none' },
] as const;

type DataFormat = (typeof DATA_FORMATS)[number];

export interface ExportOptions {
  kind: (typeof EXPORT_KINDS)[number]['id'];
  style: CitationStyle;
  documentFormat: (typeof DOCUMENT_FORMATS)[number]['id'];
  dataFormat: DataFormat['id'];
}

/** Replaces each missing or invalid value with the first choice. */
export function parseExportOptions(storedValue: unknown): ExportOptions {
  const { kind, style, documentFormat, dataFormat }: Record<string, unknown> = Object(storedValue);
  return {
    kind: selectId(EXPORT_KINDS, kind),
    style: selectId(CITATION_STYLES, style),
    documentFormat: selectId(DOCUMENT_FORMATS, documentFormat),
    dataFormat: selectId(DATA_FORMATS, dataFormat),
  };
}

function selectId<Id>(choices: readonly [{ id: Id }, ...{ id: Id }[]], value: unknown): Id {
  return (choices.find(({ id }) => id === value) ?? choices[0]).id;
}

/** Omits the formats that would be empty for `turns`. */
export function listDataFormats(turns: Turn[]): DataFormat[] {
  const isMet = {
    citation: turns.some(({ cited }) => cited.length > 0),
    table: turns.some(({ answer }) => answer.some(hasTable)),
    none: true,
  };
  return DATA_FORMATS.filter(({ requirement }) => isMet[requirement]);
}

function hasTable(block: Block): boolean {
  if (block.type === 'list') return block.items.flat().some(hasTable);
  return block.type === 'quote' ? block.blocks.some(hasTable) : block.type === 'table';
}

export function buildRequestFields(
  { kind, style, documentFormat, dataFormat }: ExportOptions,
  title: string,
): Pick<ExportRequest, 'format' | 'citations' | 'title'> {
  if (kind === 'data') return { format: dataFormat === 'references' ? style : dataFormat };
  const format = documentFormat === 'print' ? 'html' : documentFormat;
  return kind === 'hand_in' ? { format, citations: style, title } : { format };
}
