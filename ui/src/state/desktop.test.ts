import { expect, test } from 'vitest';

import type { ExportRequest } from '../lib/protocol';
import { createAttachment } from '../testing/fixtures';
import { createStateFixture } from '../testing/state-fixture';

const REQUEST: ExportRequest = { conversation_id: 'a', format: 'md' };

test('confirms a saved export, but not a canceled one', async () => {
  const { commands, saveExport, toast } = await createStateFixture();
  commands.save_export.mockReturnValueOnce(null).mockReturnValueOnce('/documents/ferry.md');
  await saveExport(REQUEST);
  expect(toast.message).toBeNull();
  await saveExport(REQUEST);
  expect(toast.message?.text).toBe('Saved as /documents/ferry.md');
});

test('shows the error instead of the confirmation if copying fails', async () => {
  const { commands, copyExport, toast } = await createStateFixture();
  commands.copy_export.mockRejectedValue({ code: 'service', message: 'No clipboard' });
  await copyExport(REQUEST, 'Copied');
  expect(toast.message).toEqual({ text: 'No clipboard', isError: true });
});

test('fills the print root before opening the print dialog', async () => {
  const { commands, printExport } = await createStateFixture();
  document.body.innerHTML = '<div id="print-root"></div>';
  commands.preview_export.mockReturnValue({ content: '<h1>Fares</h1>' });
  commands.print_window.mockImplementation(() => document.querySelector('#print-root h1')?.textContent);
  await printExport(REQUEST);
  expect(commands.print_window).toHaveReturnedWith('Fares');
});

test('adds picked attachments to the chat, and reports whether there were any', async () => {
  const { commands, pickAttachments, workspace } = await createStateFixture();
  expect(await pickAttachments(workspace.currentChat, 'files')).toBe(false);
  commands.pick_attachments.mockReturnValue([createAttachment('reports')]);
  expect(await pickAttachments(workspace.currentChat, 'directories')).toBe(true);
  expect(commands.pick_attachments.mock.calls).toEqual([[{ pickDirectories: false }], [{ pickDirectories: true }]]);
  expect(workspace.currentChat.pendingAttachments).toEqual([createAttachment('reports')]);
});
