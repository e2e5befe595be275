// Display formats for dates, counts, durations, costs and source bylines.

import type { Origin, Source, Usage } from './protocol';

const DATE_FORMAT = new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium' });
/** From this duration on, rounding to a tenth of a second would give "60.0 s". */
const MIN_MINUTE_FORMAT_MS = 59_950;

/** Formats a `YYYY-MM-DD` date or an RFC 3339 timestamp. Returns `text` unchanged if it cannot be parsed. */
export function formatDate(text: string): string {
  // A date without a time is parsed as midnight UTC, which is the previous day in time zones west of UTC.
  const date = new Date(text.includes('T') ? text : `${text}T00:00`);
  return Number.isNaN(date.getTime()) ? text : DATE_FORMAT.format(date);
}

/** Returns null for a live web page or a file, which need no label. */
function formatOrigin(origin: Origin): string | null {
  if (origin.type === 'archive') return `archived copy of ${formatDate(origin.day)}`;
  return origin.type === 'pasted' ? 'pasted by you' : null;
}

/** Formats the site, origin, publication date and fetch date of `source` as one line. */
export function formatByline(source: Source): string {
  const parts = [
    source.site === source.title && source.url.startsWith('file:') ? 'Your file' : source.site,
    formatOrigin(source.origin),
    source.published && `published ${formatDate(source.published)}`,
    `read ${formatDate(source.fetched)}`,
  ];
  return parts.filter(Boolean).join(' · ');
}

/** Formats `count` followed by `noun`, which must have a regular plural. */
export function formatCount(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

export function formatDuration(durationMs: number): string {
  if (durationMs < 1000) return `${durationMs} ms`;
  if (durationMs < MIN_MINUTE_FORMAT_MS) return `${(durationMs / 1000).toFixed(1)} s`;
  const seconds = Math.round(durationMs / 1000);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** `costUsd` is null if the price is unknown. Neither that nor a positive cost is ever displayed as zero. */
export function formatCost(costUsd: number | null): string {
  if (costUsd === null) return 'price unknown';
  if (costUsd === 0) return 'free';
  return costUsd < 0.001 ? 'under $0.001' : `$${costUsd.toFixed(costUsd < 0.1 ? 3 : 2)}`;
}

/** Omits the token counts if both are zero, as they are for a search. */
export function formatUsage({ input_tokens, output_tokens, cost_usd }: Usage): string {
  const cost = formatCost(cost_usd);
  if (input_tokens + output_tokens === 0) return cost;
  return `${formatCount(input_tokens, 'token')} in, ${output_tokens.toLocaleString('en')} out, ${cost}`;
}
