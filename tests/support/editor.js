// Actions on the answer editor and on the text of a source, for window tests and benchmarks.

export const EDITOR = '.ProseMirror[contenteditable="true"]';

/** Runs in the page. Selects the first occurrence of `text` in one text node. Returns false if there is none. */
function selectTextInPage(selector, text, shouldCollapse) {
  const container = document.querySelector(selector);
  if (!container) return false;
  const walker = document.createTreeWalker(container, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode;
    const offset = node.data.indexOf(text);
    if (offset < 0) continue;
    container.focus({ preventScroll: true });
    node.parentElement.scrollIntoView({ block: 'center' });
    getSelection().setBaseAndExtent(node, shouldCollapse ? offset + text.length : offset, node, offset + text.length);
    return true;
  }
  return false;
}

/** Selects `text` within the element that matches `selector`. */
export async function selectText(app, text, selector = EDITOR) {
  await app.waitInPage(selectTextInPage, selector, text, false);
  await app.waitForRender();
}

export async function moveCursorAfter(app, text) {
  await app.waitInPage(selectTextInPage, EDITOR, text, true);
  await app.waitForRender();
}

export async function openEditor(app) {
  await app.clickElement('.actions button', 'Edit');
  await app.waitInPage((selector) => document.activeElement.matches(selector), EDITOR);
}

/** Clicks Done, and waits until the edit has been saved and judged. */
export async function finishEditing(app) {
  await app.clickElement('.editor button', 'Done');
  await app.waitForCount('.editor', 0);
  await app.waitInPage(() => !document.querySelector('.transcript').innerText.includes('Double-checking'));
}
