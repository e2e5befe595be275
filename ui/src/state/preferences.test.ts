import { expect, test } from 'vitest';

import { parseExportOptions } from '../export/export-options';
import { createStateFixture, flushPromises } from '../testing/state-fixture';

const DEFAULT_VALUES = {
  theme: 'system',
  sidePane: true,
  zoom: 1,
  conversation: null,
  deleting: [],
  drafts: {},
  exportOptions: parseExportOptions({}),
};

test('loads valid values', async () => {
  const { commands, preferences } = await createStateFixture();
  const values = { theme: 'dark', sidePane: false, zoom: 2, conversation: 'a', deleting: ['b'], drafts: { a: 'Text' } };
  commands.get_preferences.mockReturnValue(values);
  await preferences.loadValues();
  expect(preferences.values).toEqual({ ...DEFAULT_VALUES, ...values });
});

test('replaces invalid values with the defaults', async () => {
  const { commands, preferences } = await createStateFixture();
  const values = { theme: 'blue', sidePane: 0, zoom: 2.1, conversation: 7, deleting: [7], drafts: { a: 7 } };
  commands.get_preferences.mockReturnValue(values);
  await preferences.loadValues();
  expect(preferences.values).toEqual(DEFAULT_VALUES);
});

test('uses the defaults if loading fails', async () => {
  const { commands, preferences } = await createStateFixture();
  commands.get_preferences.mockRejectedValue({ code: 'storage', message: 'Unreadable' });
  await preferences.loadValues();
  expect(preferences.values).toEqual(DEFAULT_VALUES);
});

test('writes sequentially, and continues after a failed write', async () => {
  const { commands, preferences, toast } = await createStateFixture();
  const firstWrite = Promise.withResolvers();
  commands.set_preference.mockReturnValueOnce(firstWrite.promise);
  preferences.setValue('theme', 'dark');
  preferences.setValue('theme', 'light');
  await flushPromises();
  expect(commands.set_preference).toHaveBeenCalledExactlyOnceWith({ key: 'theme', value: 'dark' });

  firstWrite.reject({ code: 'storage', message: 'Disk full' });
  await flushPromises();
  expect(commands.set_preference).toHaveBeenLastCalledWith({ key: 'theme', value: 'light' });
  expect(toast.message?.text).toBe('Disk full');
});

test('skips the write if nothing has changed', async () => {
  const { commands, preferences } = await createStateFixture();
  preferences.setValue('zoom', 1);
  preferences.saveDraft('a', '');
  await flushPromises();
  expect(commands.set_preference).not.toHaveBeenCalled();
});

test('removes a draft whose text is empty', async () => {
  const { commands, preferences } = await createStateFixture();
  preferences.saveDraft('a', 'One');
  preferences.saveDraft('b', 'Two');
  preferences.saveDraft('a', '');
  await flushPromises();
  expect(commands.set_preference).toHaveBeenLastCalledWith({ key: 'drafts', value: { b: 'Two' } });
});
