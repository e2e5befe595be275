import { expect, test, vi } from 'vitest';

import { createSettingsView } from '../testing/fixtures';
import { createStateFixture, flushPromises } from '../testing/state-fixture';

test('reloads the settings when the dialog opens', async () => {
  const { settings } = await createStateFixture();
  settings.view = createSettingsView('quotes');
  settings.openDialog();
  await flushPromises();
  expect(settings.isDialogOpen).toBe(true);
  expect(settings.view.mode).toBe('quick');
});

test('calls onModelConnected once if the dialog closes with a model connected', async () => {
  const { settings } = await createStateFixture();
  const onModelConnected = vi.fn();
  settings.requestModelConnection(onModelConnected);
  await flushPromises();
  expect(onModelConnected).not.toHaveBeenCalled();

  settings.closeDialog();
  settings.openDialog();
  settings.closeDialog();
  expect(onModelConnected).toHaveBeenCalledOnce();
});

test('discards onModelConnected if the dialog closes without a model', async () => {
  const { commands, settings } = await createStateFixture();
  commands.get_settings.mockReturnValueOnce(createSettingsView('quotes'));
  const onModelConnected = vi.fn();
  settings.requestModelConnection(onModelConnected);
  await flushPromises();
  settings.closeDialog();

  settings.openDialog();
  await flushPromises();
  settings.closeDialog();
  expect(onModelConnected).not.toHaveBeenCalled();
});
