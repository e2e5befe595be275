import { expect, test } from 'vitest';

import { createStateFixture } from '../testing/state-fixture';

test('stores the returned settings, and is pending until then', async () => {
  const { commands, settings, SettingsRequest } = await createStateFixture();
  const request = new SettingsRequest();
  const result = request.updateSettings({ uses_memory: false });
  expect(request.isPending).toBe(true);
  expect(await result).toBe(true);
  expect(request.isPending).toBe(false);
  expect(commands.update_settings).toHaveBeenCalledWith({ patch: { uses_memory: false } });
  expect(settings.view?.mode).toBe('quick');
});

test.each([
  ['keychain', true],
  ['bad_key', false],
])('exposes a %s error until the next request', async (code, isKeychainError) => {
  const { SettingsRequest } = await createStateFixture();
  const request = new SettingsRequest();
  expect(await request.trackCommand(Promise.reject({ code, message: 'Failed' }))).toBe(false);
  expect(request.errorMessage).toBe('Failed');
  expect(request.isKeychainError).toBe(isKeychainError);

  await request.updateSettings({ uses_memory: true });
  expect(request.errorMessage).toBe('');
});
