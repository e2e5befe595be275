import { expect, test } from 'vitest';

import { createStateFixture } from '../testing/state-fixture';

test('shows a selection in the sources tab, even if the pane was hidden', async () => {
  const { pane, preferences } = await createStateFixture();
  pane.showTab('steps', 0);
  preferences.setValue('sidePane', false);
  pane.showSelection(2, { sourceNumber: 3 });
  expect([pane.tab, pane.turnIndex, pane.selection]).toEqual(['sources', 2, { sourceNumber: 3 }]);
  expect(preferences.values.sidePane).toBe(true);
});

test('clears the selection when a tab is shown', async () => {
  const { pane } = await createStateFixture();
  pane.showSelection(2, { claimIndex: 0 });
  pane.showTab('sources', 1);
  expect(pane.selection).toBeNull();
});

test('clears the turn and the selection to follow the latest turn', async () => {
  const { pane } = await createStateFixture();
  pane.showSelection(2, { claimIndex: 0 });
  pane.followLatestTurn();
  expect([pane.turnIndex, pane.selection]).toEqual([null, null]);
});
