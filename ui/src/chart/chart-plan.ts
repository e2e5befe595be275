// Decides which columns of a table can be charted without misleading, and in which form.

import type { ShownColumn, SortOrder } from '../answer/table-order';

const MIN_LINE_POINTS = 3;
const MAX_BARS = 60;
const MAX_NOTE_LABELS = 6;

/** `text` is the cell as written. `time` is a fractional year. */
export type ChartPoint = { label: string; text: string; value: number | null; time: number | null };

export type ChartPlan = {
  type: 'line' | 'bar';
  title: string;
  labelAxisTitle: string;
  valueAxisTitle: string;
  points: ChartPoint[];
  /** Names the rows that are not drawn. Empty if all are. */
  note: string;
};

/** `refusals` has one sentence for each numeric column that has no chart. */
export type TableCharts = { plans: ChartPlan[]; refusals: string[] };

const listFormat = new Intl.ListFormat('en');

/** Bars follow `rowOrder`. A line runs forward in time, and is drawn unless the rows are sorted by another column. */
export function planCharts(columns: ShownColumn[], rowOrder: number[], sortOrder?: SortOrder): TableCharts {
  const labelColumn = selectLabelColumn(columns);
  const charts: TableCharts = { plans: [], refusals: [] };
  if (!labelColumn || rowOrder.length < 2) return charts;
  const isInTimeOrder = !sortOrder || columns[sortOrder.columnIndex] === labelColumn;
  for (const column of columns.slice(1).filter((column) => column !== labelColumn)) {
    const result = planChart(column, labelColumn, rowOrder, isInTimeOrder);
    if (typeof result === 'string') charts.refusals.push(`${column.header || 'A column'} has no chart: ${result}.`);
    else if (result) charts.plans.push(result);
  }
  return charts;
}

/** The first column labels the rows, unless it only numbers them. */
function selectLabelColumn([firstColumn, secondColumn]: ShownColumn[]): ShownColumn | undefined {
  const isRowNumber = firstColumn?.values.every((value, index) => value === index + 1);
  return isRowNumber && secondColumn?.kind.type === 'text' ? secondColumn : firstColumn;
}

/** Returns the reason for a refusal as a string, and undefined for a column of text. */
function planChart(
  { kind, header, texts, values }: ShownColumn,
  labelColumn: ShownColumn,
  rowOrder: number[],
  isInTimeOrder: boolean,
): ChartPlan | string | undefined {
  if (kind.type === 'text') return undefined;
  if (kind.type === 'time') return 'it holds years or dates, which are not amounts';
  if (kind.type === 'mixed_units') {
    return `it mixes units (${listFormat.format(kind.units.map((unit) => unit || 'no unit'))})`;
  }
  const allPoints = rowOrder.map((rowIndex) => ({
    label: labelColumn.texts[rowIndex] ?? '',
    text: texts[rowIndex] ?? '',
    value: values[rowIndex] ?? null,
    time: labelColumn.kind.type === 'time' ? (labelColumn.values[rowIndex] ?? null) : null,
  }));
  const timedPoints = allPoints.filter(({ time }) => time !== null);
  const hasValue = ({ value }: ChartPoint): boolean => value !== null;
  const isLine =
    isInTimeOrder &&
    timedPoints.filter(hasValue).length >= MIN_LINE_POINTS &&
    new Set(timedPoints.map(({ time }) => time)).size === timedPoints.length;
  // A point without a value stays, as a gap in the line or as a row without a bar.
  const points = isLine ? timedPoints.toSorted((left, right) => Number(left.time) - Number(right.time)) : allPoints;
  if (points.filter(hasValue).length < 2) return 'fewer than two of its cells are single numbers';
  if (!isLine && points.length > MAX_BARS) return `it has ${points.length} rows, and a chart shows up to ${MAX_BARS}`;
  return {
    type: isLine ? 'line' : 'bar',
    title: header && labelColumn.header ? `${header} by ${labelColumn.header}` : header || 'Chart',
    labelAxisTitle: labelColumn.header,
    valueAxisTitle: formatAxisTitle(header, kind.unit),
    points,
    note: formatOmissionNote(allPoints.filter((point) => !hasValue(point) || !points.includes(point))),
  };
}

function formatAxisTitle(header: string, unit: string): string {
  return !unit || header.split(/[\s(),]+/).includes(unit) ? header : `${header} (${unit})`.trim();
}

function formatOmissionNote(omittedPoints: ChartPoint[]): string {
  if (omittedPoints.length === 0) return '';
  const labels = omittedPoints
    .slice(0, MAX_NOTE_LABELS)
    .map(({ label, text }) => (text ? `${label} (${text})` : label));
  if (omittedPoints.length > labels.length) labels.push(`${omittedPoints.length - labels.length} more`);
  return `Not drawn: ${listFormat.format(labels)}.`;
}

/** Returns the alternative text of a chart. */
export function describeChart({ type, title, points }: ChartPlan): string {
  const values = points.map(({ label, text }) => `${label}: ${text}`).join('; ');
  return `${type === 'line' ? 'Line' : 'Bar'} chart of ${title}. ${values}`;
}
