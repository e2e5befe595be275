// Handlers of the native menu items, and the layout state that they control.

import type { MenuItem } from '../lib/protocol';
import { MAX_ZOOM, MIN_ZOOM, preferences } from './preferences.svelte';
import { settings } from './settings.svelte';
import { workspace } from './workspace.svelte';

const ZOOM_STEP = 0.1;

function adjustZoom(delta: number): void {
  // Rounding prevents floating-point error from accumulating over repeated steps.
  const zoom = Math.round((preferences.values.zoom + delta) * 10) / 10;
  preferences.setValue('zoom', Math.min(MAX_ZOOM, Math.max(MIN_ZOOM, zoom)));
}

class ShellState {
  isGuideOpen = $state(false);
  /** Applies to narrow windows only, where the history sidebar is an overlay. */
  isHistoryOpen = $state(false);
  /** Incremented to focus the find bar. The bar is closed while this is 0. */
  findRequestCount = $state(0);
  /** Incremented to focus the history search field. */
  searchRequestCount = $state(0);

  #menuHandlers: Record<MenuItem, () => void> = {
    new: workspace.startNewChat,
    settings: settings.openDialog,
    find: () => (this.findRequestCount += 1),
    search_history: () => {
      this.isHistoryOpen = true;
      this.searchRequestCount += 1;
    },
    zoom_in: () => adjustZoom(ZOOM_STEP),
    zoom_out: () => adjustZoom(-ZOOM_STEP),
    actual_size: () => preferences.setValue('zoom', 1),
    side_pane: () => preferences.setValue('sidePane', !preferences.values.sidePane),
    guide: () => (this.isGuideOpen = true),
  };

  handleMenuItem = (item: MenuItem): void => this.#menuHandlers[item]();
}

export const shell = new ShellState();
