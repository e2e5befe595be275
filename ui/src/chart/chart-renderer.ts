// Draws a chart plan with Chart.js. Import this module dynamically, so that the library loads with the first chart.

import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  type ChartConfiguration,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  SubTitle,
  type Tick,
  Title,
  Tooltip,
} from 'chart.js';

import type { ChartImage } from '../lib/protocol';
import { type ChartPlan, describeChart } from './chart-plan';

const LINE_CHART_HEIGHT_PX = 300;
const BAR_CHART_FRAME_HEIGHT_PX = 100;
const TEXT_LINE_HEIGHT_PX = 16;
const BAR_PADDING_PX = 14;
const MAX_LABEL_LINE_CHARS = 24;
const MAX_LABEL_LINES = 3;
const MAX_CAPTION_LINE_CHARS = 70;
/** An estimate for spacing the labels of the time axis. */
const CHARACTER_WIDTH_PX = 8;
const VALUE_AXIS_WIDTH_PX = 110;
const IMAGE_WIDTH_PX = 640;
const IMAGE_PIXEL_RATIO = 3;

type ChartColors = { text: string; grid: string; data: string };

const PAPER_COLORS: ChartColors = { text: '#23282a', grid: '#dddddd', data: '#155e63' };

Chart.register(BarController, BarElement, CategoryScale, LinearScale, LineController, LineElement, PointElement);
Chart.register(SubTitle, Title, Tooltip);
Chart.defaults.font.family = getComputedStyle(document.documentElement).getPropertyValue('--font-sans');

/** Draws `plan` on `canvas` in the current theme, at the width of its parent. Returns the function that removes it. */
export function drawChart(canvas: HTMLCanvasElement, plan: ChartPlan): () => void {
  (canvas.parentElement as HTMLElement).style.height = `${computeHeightPx(plan)}px`;
  const chart = new Chart(canvas, buildConfiguration(plan, resolveColors()));
  return () => chart.destroy();
}

/** Renders `plan` for paper: on white, and the same in every theme and window size. */
export function renderChartImage(plan: ChartPlan): ChartImage {
  const canvas = Object.assign(document.createElement('canvas'), {
    width: IMAGE_WIDTH_PX,
    height: computeHeightPx(plan),
  });
  const configuration = buildConfiguration(plan, PAPER_COLORS);
  const options = { ...configuration.options, responsive: false, devicePixelRatio: IMAGE_PIXEL_RATIO };
  const chart = new Chart(canvas, { ...configuration, options });
  Object.assign(chart.ctx, { globalCompositeOperation: 'destination-over', fillStyle: 'white' });
  chart.ctx.fillRect(0, 0, canvas.width, canvas.height);
  const [, pngBase64 = ''] = chart.toBase64Image().split(',');
  chart.destroy();
  return { png_base64: pngBase64, title: plan.title, description: describeChart(plan) };
}

/** A canvas cannot use the theme's variables, so an element resolves them. */
function resolveColors(): ChartColors {
  const probe = document.body.appendChild(document.createElement('span'));
  const resolveColor = (variableName: string): string => {
    probe.style.color = `var(${variableName})`;
    return getComputedStyle(probe).color;
  };
  const colors = { text: resolveColor('--text'), grid: resolveColor('--border'), data: resolveColor('--accent') };
  probe.remove();
  return colors;
}

function wrapText(text: string, maxLineChars: number, maxLineCount = Infinity): string[] {
  const lines = text.match(new RegExp(`\\S.{0,${maxLineChars - 1}}(?=\\s|$)|\\S{${maxLineChars}}`, 'gu')) ?? [];
  return lines.length > maxLineCount ? [...lines.slice(0, maxLineCount - 1), `${lines[maxLineCount - 1]}…`] : lines;
}

function wrapLabel(text: string): string[] {
  return wrapText(text, MAX_LABEL_LINE_CHARS, MAX_LABEL_LINES);
}

function computeHeightPx({ type, title, points, note }: ChartPlan): number {
  const captionLineCount = [title, note].flatMap((text) => wrapText(text, MAX_CAPTION_LINE_CHARS)).length;
  const labelLineCount = Math.max(
    ...points.flatMap(({ label, text }) => [label, text].map((t) => wrapLabel(t).length)),
  );
  const barsHeightPx = points.length * (labelLineCount * TEXT_LINE_HEIGHT_PX + BAR_PADDING_PX);
  const plotHeightPx = type === 'line' ? LINE_CHART_HEIGHT_PX : BAR_CHART_FRAME_HEIGHT_PX + barsHeightPx;
  return plotHeightPx + captionLineCount * TEXT_LINE_HEIGHT_PX;
}

/** Returns a tick at the time of each point whose label has room, starting from the last. */
function selectTimeTicks({ points }: ChartPlan, chartWidthPx: number): Tick[] {
  const times = points.map(({ time }) => Number(time));
  const labelWidthPx = (Math.max(...points.map(({ label }) => label.length)) + 1) * CHARACTER_WIDTH_PX;
  const minDistance = ((Math.max(...times) - Math.min(...times)) * labelWidthPx) / (chartWidthPx - VALUE_AXIS_WIDTH_PX);
  const ticks: Tick[] = [];
  for (const value of times.toReversed()) {
    if (!ticks[0] || ticks[0].value - value >= minDistance) ticks.unshift({ value });
  }
  return ticks;
}

function buildConfiguration(plan: ChartPlan, colors: ChartColors): ChartConfiguration<'bar' | 'line'> {
  const { points } = plan;
  const color = colors.text;
  const buildTitle = (text: string): { display: boolean; text: string[]; color: string } => ({
    display: text !== '',
    text: wrapText(text, MAX_CAPTION_LINE_CHARS),
    color,
  });
  // Every value axis includes zero, so that lengths and heights are proportional to the values.
  const valueAxis = {
    type: 'linear',
    beginAtZero: true,
    title: buildTitle(plan.valueAxisTitle),
    ticks: { color, maxRotation: 0, maxTicksLimit: 7, autoSkipPadding: 12 },
    grid: { color: ({ tick }: { tick?: Tick }) => (tick?.value === 0 ? color : colors.grid) },
    border: { display: false },
  } as const;
  const options = {
    animation: false,
    // The language of the window, whose cells the axis must match, and not that of the system.
    locale: 'en',
    maintainAspectRatio: false,
    layout: { padding: { left: 4, right: 8 } },
    plugins: {
      title: { ...buildTitle(plan.title), font: { size: 14 } },
      subtitle: { ...buildTitle(plan.note), position: 'bottom', align: 'start', padding: 4 },
      tooltip: {
        displayColors: false,
        callbacks: {
          title: ([item]: { dataIndex: number }[]) => points[item?.dataIndex ?? 0]?.label,
          label: ({ dataIndex }: { dataIndex: number }) => points[dataIndex]?.text,
        },
      },
    },
  } as const;
  const style = { backgroundColor: colors.data, borderColor: colors.data };

  if (plan.type === 'line') {
    const data = points.map(({ time, value }) => ({ x: Number(time), y: value ?? NaN }));
    const findLabel = (time: number | string): string | undefined => points.find((point) => point.time === time)?.label;
    return {
      type: 'line',
      data: { datasets: [{ ...style, data, borderWidth: 2, pointRadius: 4, clip: false }] },
      options: {
        ...options,
        scales: {
          x: {
            type: 'linear',
            bounds: 'data',
            title: buildTitle(plan.labelAxisTitle),
            afterBuildTicks: (axis) => (axis.ticks = selectTimeTicks(plan, axis.chart.width)),
            ticks: { color, autoSkip: false, callback: findLabel },
            grid: { color: colors.grid },
          },
          y: valueAxis,
        },
      },
    };
  }
  const buildCategoryAxis = (position: 'left' | 'right', texts: string[]) =>
    ({
      type: 'category',
      axis: 'y',
      position,
      offset: true,
      ticks: { color, autoSkip: false, callback: (index: number | string) => wrapLabel(texts[Number(index)] ?? '') },
      grid: { display: false },
      border: { display: false },
    }) as const;
  const labels = points.map(({ label }) => label);
  const cellTexts = points.map(({ text }) => text);
  return {
    type: 'bar',
    // Rows can share a label, so the categories are their indexes.
    data: { labels: [...points.keys()].map(String), datasets: [{ ...style, data: points.map(({ value }) => value) }] },
    options: {
      ...options,
      indexAxis: 'y',
      // The second axis gives each cell as written, with qualifiers such as "about".
      scales: { x: valueAxis, y: buildCategoryAxis('left', labels), cells: buildCategoryAxis('right', cellTexts) },
    },
  };
}
