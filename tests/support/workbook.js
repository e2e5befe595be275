// Generates minimal .xlsx files.

import { createZipArchiveSync, ZipEntry } from 'node:zlib';

const RELATIONSHIPS_NAMESPACE = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';

const formatRelationship = (type, target) =>
  `<Relationships><Relationship Id="r" Type="${RELATIONSHIPS_NAMESPACE}/${type}" Target="${target}"/></Relationships>`;

const formatCell = (value) =>
  typeof value === 'number' ? `<c><v>${value}</v></c>` : `<c t="inlineStr"><is><t>${value}</t></is></c>`;

/** A cell of `rows` is a number or XML text. `hiddenRowNumbers` count from 1. */
export function buildWorkbook(sheetName, rows, { hiddenRowNumbers = [] } = {}) {
  const formatRow = (cells, index) =>
    `<row r="${index + 1}" hidden="${Number(hiddenRowNumbers.includes(index + 1))}">${cells.map(formatCell).join('')}</row>`;
  const xmlByPath = {
    '_rels/.rels': formatRelationship('officeDocument', 'xl/workbook.xml'),
    'xl/_rels/workbook.xml.rels': formatRelationship('worksheet', 'worksheets/1.xml'),
    'xl/workbook.xml': `<workbook xmlns:r="${RELATIONSHIPS_NAMESPACE}"><sheets><sheet name="${sheetName}" sheetId="1" r:id="r"/></sheets></workbook>`,
    'xl/worksheets/1.xml': `<worksheet><sheetData>${rows.map(formatRow).join('')}</sheetData></worksheet>`,
  };
  const entries = Object.entries(xmlByPath).map(([path, xml]) => ZipEntry.createSync(path, Buffer.from(xml)));
  return Buffer.concat([...createZipArchiveSync(entries)]);
}
