import { expect, test } from 'vitest';

import { toAppError } from './errors';

test('returns an AppError unchanged', () => {
  const error = { code: 'bad_key', message: 'Invalid key' };
  expect(toAppError(error)).toBe(error);
});

test.each(['invalid args', new Error('invalid args'), null])('wraps %s in a service error', (error) => {
  expect(toAppError(error)).toEqual({ code: 'service', message: expect.stringContaining(`(${error})`) });
});
