// A scholarly paper as a PDF whose properties are those of a template.

import { buildPdf } from './pdf.js';

export const PAPER_FACT = 'Frost destroyed 38% of the blossom in the lower orchard.';

export function buildPaperPdf() {
  const paragraphs = [
    'Frost, CO2 and iPhone sensors in orchards',
    'Ann Lee and Bo Dahl',
    'Department of Horticulture, Skerry University',
    'Abstract',
    PAPER_FACT,
    'Orchard Letters 12 (2021) 45–58',
    'https://doi.org/10.5555/ol.45',
  ];
  const lines = paragraphs.flatMap((text) => [text, '', '']);
  return buildPdf([lines], { title: 'Microsoft Word - draft.doc', author: 'Laptop', created: '20260101' });
}
