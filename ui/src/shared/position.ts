// Positioning of menus and tooltips.

import { autoUpdate, computePosition, flip, inline, offset, shift } from '@floating-ui/dom';
import type { Attachment } from 'svelte/attachments';

/** Returns an attachment that keeps a `.floating` element adjacent to `anchor` and within the viewport. */
export function positionAtAnchor(anchor: Element): Attachment<HTMLElement> {
  const middleware = [inline(), offset(6), flip({ padding: 8 }), shift({ padding: 8, crossAxis: true })];
  return (element) =>
    autoUpdate(anchor, element, async () => {
      const { x, y } = await computePosition(anchor, element, {
        placement: 'bottom-start',
        strategy: 'fixed',
        middleware,
      });
      element.style.translate = `${Math.round(x)}px ${Math.round(y)}px`;
    });
}
