import { expect, test, vi } from 'vitest';

import type { FileScope, LibraryPage, LibraryQuery } from '../lib/protocol';
import { createLibraryPage } from '../testing/fixtures';
import { createStateFixture, flushPromises, type StateFixture } from '../testing/state-fixture';
import type { FileListState } from './file-list.svelte';

const SCOPE: FileScope = { type: 'project', project_id: 'project-1' };

async function startFileList(
  page = createLibraryPage(),
): Promise<StateFixture & { fileList: FileListState; stopPolling: () => void }> {
  const fixture = await createStateFixture();
  fixture.commands.list_files.mockReturnValue(page);
  const fileList = new fixture.FileListState(SCOPE);
  const stopPolling = fileList.startPolling();
  await flushPromises();
  return { ...fixture, fileList, stopPolling };
}

test('polls often while reading, seldom while idle, and not after it is closed', async () => {
  const progress = { phase: 'reading', done_count: 0, total_count: 1 } as const;
  const { commands, stopPolling } = await startFileList(createLibraryPage({ progress }));
  commands.list_files.mockReturnValue(createLibraryPage());
  await vi.advanceTimersByTimeAsync(3000);
  expect(commands.list_files).toHaveBeenCalledTimes(2);
  await vi.advanceTimersByTimeAsync(400);
  stopPolling();
  await vi.advanceTimersByTimeAsync(10_000);
  expect(commands.list_files).toHaveBeenCalledTimes(3);
});

test('reads on focus unless it was stopped, and retries failures only at Check again', async () => {
  const { commands, fileList } = await startFileList();
  fileList.handleWindowFocus();
  await fileList.stopReading();
  fileList.handleWindowFocus();
  await fileList.checkAgain();
  fileList.handleWindowFocus();
  const retryFlags = commands.start_reading_files.mock.calls.map(([payload]) => payload.shouldRetryFailures);
  expect(retryFlags).toEqual([false, false, true, false]);
});

test('ignores the response to an outdated filter', async () => {
  const { commands, fileList } = await startFileList();
  const responses = [Promise.withResolvers<LibraryPage>(), Promise.withResolvers<LibraryPage>()] as const;
  for (const { promise } of responses) commands.list_files.mockReturnValueOnce(promise);
  fileList.setFilter({ text: 'f' });
  fileList.setFilter({ text: 'fa' });
  responses[0].resolve(createLibraryPage({ match_count: 7 }));
  await flushPromises();
  expect(fileList.page?.match_count).toBe(1);
  responses[1].resolve(createLibraryPage({ match_count: 2 }));
  await flushPromises();
  expect(fileList.page?.match_count).toBe(2);
});

test('stays within the pages, and returns to the last one when the list shrinks', async () => {
  const { commands, fileList } = await startFileList(createLibraryPage({ match_count: 300 }));
  for (const direction of [-1, 1, 1, 1] as const) fileList.turnPage(direction);
  await flushPromises();
  expect(fileList.pageOffset).toBe(200);
  commands.list_files.mockImplementation(({ query }) =>
    createLibraryPage({ match_count: 101, ...((query as LibraryQuery).offset > 100 && { files: [] }) }),
  );
  await fileList.loadPage();
  expect(fileList.pageOffset).toBe(100);
  fileList.setFilter({ state: 'missing' });
  expect(fileList.query.offset).toBe(0);
});

test('shows the error of a failed poll once', async () => {
  const { commands, toast } = await startFileList();
  commands.list_files.mockRejectedValue({ code: 'storage', message: 'Unreadable.' });
  await vi.advanceTimersByTimeAsync(20_000);
  expect(commands.list_files).toHaveBeenCalledTimes(2);
  expect(toast.message?.text).toBe('Unreadable.');
});
