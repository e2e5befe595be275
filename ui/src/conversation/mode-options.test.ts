import { expect, test } from 'vitest';

import { createModel } from '../testing/fixtures';
import { formatModeOption, PRIMARY_MODE_OPTIONS } from './mode-options';

test.each([
  {
    description: 'no model',
    model: null,
    expectedLabels: ['Quotes · 3 s, free', 'Deep · needs an AI'],
  },
  {
    description: 'a local model',
    model: createModel({ provider: 'ollama' }),
    expectedLabels: ['Quick · free', 'Deep · free'],
  },
  {
    description: 'an unknown price',
    model: createModel(),
    expectedLabels: ['Quick · 10 s, price unknown', 'Deep · 2 min, price unknown'],
  },
  {
    description: 'a high price',
    model: createModel({ price: { input: 3, output: 15, cache_read: 0 } }),
    expectedLabels: ['Quick · 10 s, about $0.03', 'Deep · 2 min, about $0.30'],
  },
  {
    description: 'a low price',
    model: createModel({ price: { input: 0.3, output: 1.5, cache_read: 0 } }),
    expectedLabels: ['Quick · 10 s, about $0.003', 'Deep · 2 min, about $0.03'],
  },
  {
    description: 'no model and a paid search',
    model: null,
    searchPriceUsd: 0.005,
    expectedLabels: ['Quotes · 3 s, about $0.005', 'Deep · needs an AI'],
  },
  {
    description: 'a local model and a paid search',
    model: createModel({ provider: 'ollama' }),
    searchPriceUsd: 0.005,
    expectedLabels: ['Quick · about $0.005', 'Deep · about $0.04'],
  },
  {
    description: 'a local model and a hosted helper',
    model: createModel({ provider: 'ollama' }),
    helper: createModel(),
    expectedLabels: ['Quick · paid helper', 'Deep · paid helper'],
  },
])(
  'formats the Quick and Deep options for $description',
  ({ model, helper = null, searchPriceUsd = 0, expectedLabels }) => {
    const options = PRIMARY_MODE_OPTIONS.slice(0, 2);
    expect(options.map((option) => formatModeOption(option, { model, helper }, searchPriceUsd))).toEqual(
      expectedLabels,
    );
  },
);
