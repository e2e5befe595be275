// Loads the rendered pages or the grid of one snapshot, one request at a time.

import * as backend from '../lib/backend';
import { coalesceCalls } from '../lib/coalesce';
import { toAppError } from '../lib/errors';
import type { AppError, OriginalQuery, OriginalView } from '../lib/protocol';

/** Wide enough for the initial zoom in a window of the default size, so that one request suffices. */
const INITIAL_WIDTH_CSS_PX = 1000;
/** An image that is stretched by less than this factor is not rendered again. */
const MAX_STRETCH_RATIO = 1.1;

export type OriginalTarget = Omit<OriginalQuery, 'position' | 'width_pixels'>;

export class OriginalLoader {
  /** Undefined until the first response, and null if the source can be shown only as text. */
  view = $state.raw<OriginalView | null>();
  error = $state.raw<AppError | null>(null);
  /** The latest requested position, which `view` may not show yet. Null is that of the first highlight. */
  position = $state<number | null>(null);
  isLoading = $state(false);
  #widthPixels = Math.round(INITIAL_WIDTH_CSS_PX * devicePixelRatio);
  #loadView: () => Promise<void>;

  constructor(conversationId: string, target: OriginalTarget) {
    this.#loadView = coalesceCalls(async () => {
      this.isLoading = true;
      try {
        const query = { ...target, position: this.position, width_pixels: this.#widthPixels };
        this.view = await backend.getOriginalView(conversationId, query);
        this.error = null;
      } catch (error) {
        this.view ??= null;
        this.error = toAppError(error);
      }
      this.isLoading = false;
    });
  }

  loadPosition(position: number | null): Promise<void> {
    this.position = position;
    return this.#loadView();
  }

  /** Renders the page again if it would be blurred at `widthPixels` device pixels. */
  requireWidth(widthPixels: number): void {
    if (widthPixels <= this.#widthPixels * MAX_STRETCH_RATIO) return;
    this.#widthPixels = Math.round(widthPixels);
    this.#loadView();
  }
}
