// Interprets the keyboard events that differ between the web views of the platforms.

import type { MenuItem, Shortcut } from './protocol';

/** WebKit clears `isComposing` before the Enter that confirms an IME composition, so only this code identifies it. */
const IME_KEY_CODE = 229;

export function isComposingText(event: KeyboardEvent): boolean {
  return event.isComposing || event.keyCode === IME_KEY_CODE;
}

/**
 * Returns the menu item that `event` triggers. It compares `keyCode`, as native accelerators do, because `key` is not a
 * Latin letter in every keyboard layout and `code` ignores the layout.
 */
export function findShortcutItem(shortcuts: Shortcut[], event: KeyboardEvent): MenuItem | undefined {
  // Windows reports AltGr, which types characters, as Ctrl+Alt.
  if (event.altKey || event.metaKey || isComposingText(event)) return undefined;
  const item = shortcuts.find(
    ({ key_codes, has_ctrl }) => has_ctrl === event.ctrlKey && key_codes.includes(event.keyCode),
  )?.item;
  // In many layouts the plus sign is Shift and the equals sign.
  return event.shiftKey && item !== 'zoom_in' ? undefined : item;
}
