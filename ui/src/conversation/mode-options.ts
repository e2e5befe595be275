// The options of the mode selector, with estimates of their duration and cost.

import { formatCost } from '../lib/format';
import type { Mode, ModelChoice, UserSettings } from '../lib/protocol';

/** `duration` and the counts are those of a typical turn. An undefined `mode` selects the engine's default. */
export type ModeOption = {
  mode: Mode | undefined;
  name: string;
  duration: string;
  inputTokens: number;
  outputTokens: number;
  searchCount: number;
};

export const PRIMARY_MODE_OPTIONS: ModeOption[] = [
  { mode: undefined, name: 'Quick', duration: '10 s', inputTokens: 6000, outputTokens: 600, searchCount: 1 },
  { mode: 'deep', name: 'Deep', duration: '2 min', inputTokens: 60_000, outputTokens: 8000, searchCount: 8 },
  { mode: 'table', name: 'As a table', duration: '40 s', inputTokens: 20_000, outputTokens: 2000, searchCount: 4 },
];
export const SECONDARY_MODE_OPTIONS: ModeOption[] = [
  { mode: 'explore', name: 'Explore', duration: '1 min', inputTokens: 25_000, outputTokens: 2000, searchCount: 4 },
  {
    mode: 'check',
    name: 'Check this text',
    duration: '1 min',
    inputTokens: 30_000,
    outputTokens: 2000,
    searchCount: 6,
  },
  { mode: 'quotes', name: 'Quotes only', duration: '3 s', inputTokens: 0, outputTokens: 0, searchCount: 1 },
];

const LOCAL_PROVIDER_IDS = ['ollama', 'lmstudio', 'llamacpp'];

const isLocalModel = ({ provider }: ModelChoice): boolean => LOCAL_PROVIDER_IDS.includes(provider);

/** Formats the label of `option`. `model` is null if none is connected, and `searchPriceUsd` is 0 with the web off. */
export function formatModeOption(
  option: ModeOption,
  { model, helper }: Pick<UserSettings, 'model' | 'helper'>,
  searchPriceUsd: number,
): string {
  const { mode, name, duration, inputTokens, outputTokens, searchCount } = option;
  const searchUsd = searchCount * searchPriceUsd;
  // Without a model, the default mode is Quotes.
  if (!model) return mode ? `${name} · needs an AI` : `Quotes · 3 s, ${formatCostEstimate(searchPriceUsd)}`;
  if (mode === 'quotes') return `${name} · ${duration}, ${formatCostEstimate(searchUsd)}`;
  if (isLocalModel(model)) {
    return `${name} · ${helper && !isLocalModel(helper) ? 'paid helper' : formatCostEstimate(searchUsd)}`;
  }
  const modelUsd = model.price && (model.price.input * inputTokens + model.price.output * outputTokens) / 1e6;
  return `${name} · ${duration}, ${formatCostEstimate(modelUsd === null ? null : modelUsd + searchUsd)}`;
}

/** Rounds `costUsd` to one significant digit, and omits a zero in the third decimal place. */
function formatCostEstimate(costUsd: number | null): string {
  if (!costUsd) return formatCost(costUsd);
  const roundedUsd = Number(costUsd.toPrecision(1));
  return `about ${roundedUsd >= 0.01 ? `$${roundedUsd.toFixed(2)}` : formatCost(roundedUsd)}`;
}
