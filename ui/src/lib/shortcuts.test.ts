import { expect, test } from 'vitest';

import type { MenuItem, Shortcut } from './protocol';
import { findShortcutItem } from './shortcuts';

const SHORTCUTS: Shortcut[] = [
  { item: 'new', key_codes: [78], has_ctrl: true },
  { item: 'zoom_in', key_codes: [187, 107], has_ctrl: true },
  { item: 'guide', key_codes: [112], has_ctrl: false },
];

test.each<[string, KeyboardEventInit, MenuItem | undefined]>([
  ['Ctrl+N', { key: 'n', keyCode: 78, ctrlKey: true }, 'new'],
  ['Ctrl+N in a Cyrillic layout', { key: 'т', keyCode: 78, ctrlKey: true }, 'new'],
  ['Ctrl+Shift+=', { key: '+', keyCode: 187, ctrlKey: true, shiftKey: true }, 'zoom_in'],
  ['Ctrl and the plus of the keypad', { key: '+', keyCode: 107, ctrlKey: true }, 'zoom_in'],
  ['F1', { key: 'F1', keyCode: 112 }, 'guide'],
  ['N', { key: 'n', keyCode: 78 }, undefined],
  ['AltGr+N in a Polish layout', { key: 'ń', keyCode: 78, ctrlKey: true, altKey: true }, undefined],
  ['Ctrl+Shift+N', { key: 'N', keyCode: 78, ctrlKey: true, shiftKey: true }, undefined],
  ['Ctrl+N during an IME composition', { keyCode: 78, ctrlKey: true, isComposing: true }, undefined],
])('maps %s to its menu item or to none', (_description, eventInit, expectedItem) => {
  expect(findShortcutItem(SHORTCUTS, new KeyboardEvent('keydown', eventInit))).toBe(expectedItem);
});
