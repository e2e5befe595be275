import { expect, test } from 'vitest';

import { createStateFixture } from '../testing/state-fixture';

test('zooms in steps of exactly 0.1', async () => {
  const { preferences, shell } = await createStateFixture();
  shell.handleMenuItem('zoom_in');
  shell.handleMenuItem('zoom_in');
  expect(preferences.values.zoom).toBe(1.2);
  shell.handleMenuItem('actual_size');
  expect(preferences.values.zoom).toBe(1);
});

test.each([
  ['zoom_in', 2],
  ['zoom_out', 0.7],
] as const)('clamps %s at %d', async (item, expectedZoom) => {
  const { preferences, shell } = await createStateFixture();
  for (let count = 0; count < 20; count += 1) shell.handleMenuItem(item);
  expect(preferences.values.zoom).toBe(expectedZoom);
});

test('opens the history and requests the focus on every search', async () => {
  const { shell } = await createStateFixture();
  shell.handleMenuItem('search_history');
  shell.handleMenuItem('search_history');
  expect(shell.isHistoryOpen).toBe(true);
  expect(shell.searchRequestCount).toBe(2);
});

test('toggles the side pane', async () => {
  const { preferences, shell } = await createStateFixture();
  shell.handleMenuItem('side_pane');
  expect(preferences.values.sidePane).toBe(false);
  shell.handleMenuItem('side_pane');
  expect(preferences.values.sidePane).toBe(true);
});
