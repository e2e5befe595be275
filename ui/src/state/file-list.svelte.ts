// State of a file list. The engine filters and pages it, so rendering time is independent of the number of files.

import * as backend from '../lib/backend';
import { coalesceCalls } from '../lib/coalesce';
import type { FileScope, LibraryPage, LibraryQuery } from '../lib/protocol';
import { toast } from './toast.svelte';

export const FILE_PAGE_SIZE = 100;
const READING_POLL_INTERVAL_MS = 400;
/** The engine follows changes on disk by itself, so the list is polled while nothing is being read too. */
const IDLE_POLL_INTERVAL_MS = 3000;

export class FileListState {
  query = $state.raw<LibraryQuery>({ text: '', state: null, offset: 0, limit: FILE_PAGE_SIZE });
  /** Null until the first response. */
  page = $state.raw<LibraryPage | null>(null);
  /** The offset of `page`, which lags behind `query.offset` during a request. */
  pageOffset = $state(0);

  #scope: FileScope;
  #isPolling = false;
  /** Set by Stop, so that a change of focus does not undo it. */
  #isStopped = false;
  #timeoutId: number | undefined;

  constructor(scope: FileScope) {
    this.#scope = scope;
  }

  /** Starts reading and polling. The returned function ends the polling; the reading goes on in the background. */
  startPolling(): () => void {
    this.#isPolling = true;
    this.startReading();
    return () => {
      this.#isPolling = false;
      window.clearTimeout(this.#timeoutId);
    };
  }

  async startReading(shouldRetryFailures = false): Promise<void> {
    this.#isStopped = false;
    await backend.startReadingFiles(this.#scope, shouldRetryFailures).catch(toast.showError);
    await this.loadPage();
  }

  checkAgain = (): Promise<void> => this.startReading(true);

  stopReading = async (): Promise<void> => {
    this.#isStopped = true;
    await backend.stopReadingFiles(this.#scope).catch(toast.showError);
    await this.loadPage();
  };

  handleWindowFocus = (): void => {
    if (!this.#isStopped) this.startReading();
  };

  setFilter(filter: Partial<Pick<LibraryQuery, 'text' | 'state'>>): void {
    this.query = { ...this.query, ...filter, offset: 0 };
    this.loadPage();
  }

  canTurnPage(direction: 1 | -1): boolean {
    const offset = this.query.offset + direction * FILE_PAGE_SIZE;
    return offset >= 0 && offset < (this.page?.match_count ?? 0);
  }

  turnPage(direction: 1 | -1): void {
    if (!this.canTurnPage(direction)) return;
    this.query = { ...this.query, offset: this.query.offset + direction * FILE_PAGE_SIZE };
    this.loadPage();
  }

  /** A failure ends the polling until the next action, so that its error is shown once. */
  loadPage = coalesceCalls(async () => {
    window.clearTimeout(this.#timeoutId);
    if (!this.#isPolling) return;
    const query = this.query;
    const page = await backend.listFiles(this.#scope, query).catch((error) => {
      if (this.#isPolling) toast.showError(error);
    });
    if (!page || query !== this.query) return;
    if (page.files.length === 0 && query.offset > 0) {
      // The matching files no longer reach this page.
      const lastPageIndex = Math.max(Math.ceil(page.match_count / FILE_PAGE_SIZE) - 1, 0);
      this.query = { ...query, offset: Math.min(lastPageIndex * FILE_PAGE_SIZE, query.offset - FILE_PAGE_SIZE) };
      this.loadPage();
      return;
    }
    this.page = page;
    this.pageOffset = query.offset;
    this.#timeoutId = window.setTimeout(
      this.loadPage,
      page.progress ? READING_POLL_INTERVAL_MS : IDLE_POLL_INTERVAL_MS,
    );
  });
}
