import { expect, test } from 'vitest';

import { LIMIT_FIELDS, type LimitField, parseLimit } from './limit-fields';

const getField = (key: LimitField['key']): LimitField => LIMIT_FIELDS.find((field) => field.key === key) as LimitField;

test.each([
  ['question_usd', '$0.25', 0.25],
  ['question_usd', '0,5', 0.5],
  ['month_usd', '1,200.50', 1200.5],
  ['month_usd', '0', 0],
  ['steps', '7.6', 8],
  ['seconds', '1.5', 90],
] as const)('parses %s from %j', (key, text, expectedValue) => {
  expect(parseLimit(text, getField(key))).toBe(expectedValue);
});

test.each([' ', 'five', '-1', '1000000'])('rejects %j', (text) => {
  expect(parseLimit(text, getField('month_usd'))).toBeNull();
});
