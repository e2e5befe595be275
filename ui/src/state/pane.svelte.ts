// State of the side pane: its tab, its turn and the selected source or claim.

import type { Evidence } from '../lib/protocol';
import { preferences } from './preferences.svelte';

export type PaneTab = 'sources' | 'steps';

/** A source, a claim, or the evidence for a claim in one source. */
export type PaneSelection = {
  sourceNumber?: number;
  claimIndex?: number;
  /** The index of the clicked citation among those of `sourceNumber` in the answer. */
  citationIndex?: number;
  evidence?: Evidence;
  /** The element that made the selection. Escape returns the focus to it. */
  trigger?: HTMLElement;
};

class PaneState {
  tab = $state<PaneTab>('sources');
  /** Null means the latest turn. */
  turnIndex = $state<number | null>(null);
  /** Every click assigns a new object, so that clicking the same citation twice scrolls to its evidence twice. */
  selection = $state.raw<PaneSelection | null>(null);
  /** Set until the source list has scrolled to its failed sources. */
  shouldRevealFailures = $state(false);
  /** Whether the pane widens for a selection. Null until the user chooses, or the first page or grid is shown. */
  isViewerWide = $state<boolean | null>(null);

  showTab(tab: PaneTab, turnIndex: number): void {
    this.tab = tab;
    this.turnIndex = turnIndex;
    this.selection = null;
    preferences.setValue('sidePane', true);
  }

  showSelection(turnIndex: number, selection: PaneSelection): void {
    this.showTab('sources', turnIndex);
    this.selection = selection;
  }

  showFailedSources(turnIndex: number): void {
    this.showTab('sources', turnIndex);
    this.shouldRevealFailures = true;
  }

  followLatestTurn(): void {
    this.turnIndex = null;
    this.selection = null;
  }
}

export const pane = new PaneState();
