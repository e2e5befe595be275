// The zoom of a rendered page. At zoom 1 the page is as wide as its viewport.

import type { PageBounds, PageImage } from '../lib/protocol';

export const MIN_ZOOM = 0.4;
export const MAX_ZOOM = 6;
const MAX_INITIAL_ZOOM = 3;
const LEGIBLE_LINE_HEIGHT_PX = 14;
/** The share of the viewport's width that a highlight may take at the initial zoom. */
const MAX_HIGHLIGHT_WIDTH_RATIO = 0.94;

/** The boxes of the highlight with the lowest index on the page. */
export function listPrimaryBoxes({ highlight_boxes: boxes }: PageImage): PageBounds[] {
  return boxes.filter((box) => box.highlight_index === boxes[0]?.highlight_index).map(({ bounds }) => bounds);
}

/** Returns `bounds` on a page that is rotated clockwise by `quarterTurnCount` times 90 degrees. */
export function rotateBounds(bounds: PageBounds, quarterTurnCount: number): PageBounds {
  if (quarterTurnCount === 0) return bounds;
  const { left, top, right, bottom } = bounds;
  return rotateBounds({ left: 1 - bottom, top: left, right: 1 - top, bottom: right }, quarterTurnCount - 1);
}

/** The smallest zoom, from 1, that makes the primary highlight legible, as far as its whole width stays visible. */
export function computeInitialZoom(image: PageImage, viewportWidthPx: number): number {
  const boxes = listPrimaryBoxes(image);
  if (boxes.length === 0) return 1;
  const aspectRatio = image.height_pixels / image.width_pixels;
  // The shorter side of a box is its line height, for rotated text too.
  const lineHeight = Math.max(
    ...boxes.map(({ left, top, right, bottom }) => Math.min(right - left, (bottom - top) * aspectRatio)),
  );
  const width = Math.max(...boxes.map(({ right }) => right)) - Math.min(...boxes.map(({ left }) => left));
  const legibleZoom = LEGIBLE_LINE_HEIGHT_PX / (lineHeight * viewportWidthPx);
  return Math.max(1, Math.min(legibleZoom, MAX_HIGHLIGHT_WIDTH_RATIO / width, MAX_INITIAL_ZOOM));
}
