import { expect, test } from 'vitest';

import type { PageImage } from '../lib/protocol';
import { computeInitialZoom, rotateBounds } from './page-zoom';

/** Each of `boxes` is left, top, right and bottom on a square page. */
function buildImage(...boxes: [number, number, number, number][]): PageImage {
  return {
    url: '',
    width_pixels: 1000,
    height_pixels: 1000,
    highlight_boxes: boxes.map(([left, top, right, bottom]) => ({
      highlight_index: 0,
      bounds: { left, top, right, bottom },
    })),
    field_values: [],
    has_unlocated_highlight: false,
  };
}

test('zooms in until a line is legible, horizontal or vertical', () => {
  expect(computeInitialZoom(buildImage([0.1, 0.5, 0.4, 0.514]), 500)).toBeCloseTo(2);
  expect(computeInitialZoom(buildImage([0.5, 0.1, 0.514, 0.9]), 500)).toBeCloseTo(2);
});

test('rotates the top left corner to the top right, then to the bottom right', () => {
  const bounds = { left: 0, top: 0, right: 0.5, bottom: 0.25 };
  expect(rotateBounds(bounds, 1)).toEqual({ left: 0.75, top: 0, right: 1, bottom: 0.5 });
  expect(rotateBounds(bounds, 2)).toEqual({ left: 0.5, top: 0.75, right: 1, bottom: 1 });
});

test('keeps both columns of a highlight visible', () => {
  expect(computeInitialZoom(buildImage([0.1, 0.9, 0.4, 0.914], [0.6, 0.1, 0.9, 0.114]), 500)).toBeCloseTo(1.175);
});

test('fits the width if the text is large or nothing is highlighted', () => {
  expect(computeInitialZoom(buildImage([0.1, 0.5, 0.4, 0.6]), 500)).toBe(1);
  expect(computeInitialZoom(buildImage(), 500)).toBe(1);
});
