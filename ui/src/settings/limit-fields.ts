// The inputs for the cost, step and time limits, and the parsing of their text.

import type { Limits } from '../lib/protocol';

/** The stored value is the entered value times `multiplier`. */
export type LimitField = { key: keyof Limits; label: string; multiplier: number; isInteger: boolean };

export const LIMIT_FIELDS: LimitField[] = [
  { key: 'question_usd', label: 'Dollars a question', multiplier: 1, isInteger: false },
  { key: 'month_usd', label: 'Dollars a month', multiplier: 1, isInteger: false },
  { key: 'steps', label: 'Steps a question', multiplier: 1, isInteger: true },
  { key: 'seconds', label: 'Minutes a question', multiplier: 60, isInteger: true },
];

/** The exclusive upper bound of a stored value. */
const MAX_LIMIT_VALUE = 1e6;
const THOUSANDS_SEPARATOR_PATTERN = /,(?=\d{3}\b)/g;

/**
 * Converts `text` to the value to store. Accepts a dollar sign, thousands separators and a decimal comma.
 * Returns null if `text` is blank, not a number or out of range.
 */
export function parseLimit(text: string, { multiplier, isInteger }: LimitField): number | null {
  if (!text.trim()) return null;
  const normalizedText = text.replace('$', '').replace(THOUSANDS_SEPARATOR_PATTERN, '').replace(',', '.');
  const value = Number(normalizedText) * multiplier;
  if (Number.isNaN(value) || value < 0 || value >= MAX_LIMIT_VALUE) return null;
  return isInteger ? Math.round(value) : value;
}
