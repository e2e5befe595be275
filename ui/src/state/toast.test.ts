import { expect, test, vi } from 'vitest';

import { createStateFixture } from '../testing/state-fixture';

test('dismisses a confirmation after its own full duration', async () => {
  const { toast, TOAST_DURATION_MS } = await createStateFixture();
  toast.showConfirmation('First');
  vi.advanceTimersByTime(TOAST_DURATION_MS - 1);
  toast.showConfirmation('Second');
  vi.advanceTimersByTime(TOAST_DURATION_MS - 1);
  expect(toast.message?.text).toBe('Second');
  vi.advanceTimersByTime(1);
  expect(toast.message).toBeNull();
});

test('keeps an error that replaces a confirmation until it is dismissed', async () => {
  const { toast } = await createStateFixture();
  toast.showConfirmation('Saved');
  toast.showError({ code: 'storage', message: 'Disk full' });
  vi.runAllTimers();
  expect(toast.message).toEqual({ text: 'Disk full', isError: true });
  toast.dismissMessage();
  expect(toast.message).toBeNull();
});
