// Generates minimal valid PDF files. Dimensions are in points.

const PAGE_WIDTH = 612;
const PAGE_HEIGHT = 792;
const MARGIN = 54;
const FONT_SIZE = 10;
const LINE_HEIGHT = 13;
/** At least Helvetica's mean glyph width at `FONT_SIZE`, so that columns do not overlap. */
const CHARACTER_WIDTH = 6;
const COLUMN_GAP = 20;
const INLINE_IMAGE = `q 400 0 0 400 100 200 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q`;
const WIN_ANSI_ENCODING = {
  '€': '\x80',
  '‘': '\x91',
  '’': '\x92',
  '“': '\x93',
  '”': '\x94',
  '•': '\x95',
  '–': '\x96',
  '—': '\x97',
};

function formatString(text) {
  const escapedText = text.replace(/[\\()]/g, '\\$&');
  return `(${escapedText.replace(/[€‘’“”•–—]/g, (character) => WIN_ANSI_ENCODING[character])})`;
}

const formatStream = (content) => `<< /Length ${content.length} >>\nstream\n${content}\nendstream`;

/** Objects 1 to 4 are shared. Each page adds a page object followed by its content stream. */
const getPageObjectNumber = (pageIndex) => 5 + 2 * pageIndex;

function renderLines(lines) {
  const tableRows = lines.filter(Array.isArray);
  const computeColumnWidth = (columnIndex) =>
    Math.max(...tableRows.map((row) => String(row[columnIndex] ?? '').length)) * CHARACTER_WIDTH + COLUMN_GAP;

  const textObjects = [];
  for (const [lineIndex, line] of lines.entries()) {
    const y = PAGE_HEIGHT - MARGIN - lineIndex * LINE_HEIGHT;
    let x = MARGIN;
    for (const [columnIndex, cell] of [line].flat().entries()) {
      textObjects.push(`BT /F1 ${FONT_SIZE} Tf ${x} ${y} Td ${formatString(String(cell))} Tj ET`);
      x += computeColumnWidth(columnIndex);
    }
  }
  return textObjects.join('\n');
}

/**
 * Each of `pages` is an array of lines, or `null` for an image-only page. A line is either WinAnsi text, which is not
 * wrapped, or an array of table cells. An empty line separates paragraphs. A page fits about 55 lines of 110 characters.
 * A page that is a string is its content stream.
 * `title`, `author` and `created` (`YYYYMMDD`) are optional metadata.
 */
export function buildPdf(pages, { title, author, created } = {}) {
  const infoEntries = Object.entries({ Title: title, Author: author, CreationDate: created && `D:${created}` })
    .filter(([, value]) => value)
    .map(([key, value]) => `/${key} ${formatString(value)}`);
  const pageReferences = pages.map((_, pageIndex) => `${getPageObjectNumber(pageIndex)} 0 R`);
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Count ${pages.length} /Kids [${pageReferences.join(' ')}] >>`,
    '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>',
    `<< ${infoEntries.join(' ')} >>`,
    ...pages.flatMap((lines, pageIndex) => [
      `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 ${PAGE_WIDTH} ${PAGE_HEIGHT}] /Resources << /Font << /F1 3 0 R >> >>` +
        ` /Contents ${getPageObjectNumber(pageIndex) + 1} 0 R >>`,
      formatStream(Array.isArray(lines) ? renderLines(lines) : (lines ?? INLINE_IMAGE)),
    ]),
  ];

  let body = '%PDF-1.4\n';
  let xrefTable = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    xrefTable += `${String(body.length).padStart(10, '0')} 00000 n \n`;
    body += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const trailer = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R /Info 4 0 R >>\nstartxref\n${body.length}\n%%EOF\n`;
  return Buffer.from(body + xrefTable + trailer, 'latin1');
}
