<!-- @component A rendered page with its highlights, and the controls for paging, zooming and rotating. -->
<script lang="ts">
  import ChevronLeft from '@lucide/svelte/icons/chevron-left';
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import RotateCw from '@lucide/svelte/icons/rotate-cw';
  import ZoomIn from '@lucide/svelte/icons/zoom-in';
  import ZoomOut from '@lucide/svelte/icons/zoom-out';
  import { flushSync, onMount, type Snippet, tick } from 'svelte';

  import type { OriginalView, PageBounds } from '../lib/protocol';
  import type { OriginalLoader } from './original-loader.svelte';
  import { computeInitialZoom, listPrimaryBoxes, MAX_ZOOM, MIN_ZOOM, rotateBounds } from './page-zoom';

  const ZOOM_STEP = 1.25;
  const WHEEL_PIXELS_PER_ZOOM_STEP = 100;

  /** `toolbar` renders its argument among the controls that all views share. */
  type Props = { view: OriginalView & { type: 'page' }; loader: OriginalLoader; toolbar: Snippet<[Snippet]> };
  let { view, loader, toolbar }: Props = $props();
  const { image, page_count: pageCount, page_number: displayedPageNumber } = $derived(view);
  const pageNumber = $derived(loader.position ?? displayedPageNumber);
  let viewport: HTMLElement;
  let pageElement: HTMLElement;
  let viewportWidthPx = $state(0);
  let zoom = $state(1);
  let decodedUrl = $state('');
  /** Clockwise, from 0 to 3. */
  let quarterTurnCount = $state(0);
  const aspectRatio = $derived(image.width_pixels / image.height_pixels);
  const isSideways = $derived(quarterTurnCount % 2 === 1);
  /** The length of the image's top edge, relative to the width that the rotated page occupies. */
  const imageWidthRatio = $derived(isSideways ? aspectRatio : 1);

  function formatInset({ left, top, right, bottom }: PageBounds): string {
    return [top, 1 - right, 1 - bottom, left].map((fraction) => `${fraction * 100}%`).join(' ');
  }

  function showPage(requestedNumber: number): void {
    loader.loadPosition(Math.min(Math.max(Math.round(requestedNumber), 1), pageCount));
  }

  function handlePageInput({ currentTarget: input }: { currentTarget: HTMLInputElement }): void {
    if (/^\d+$/.test(input.value.trim())) showPage(Number(input.value));
    input.value = String(pageNumber);
  }

  /** Keeps the point at the center of the viewport in place. */
  function setZoom(requestedZoom: number): void {
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = viewport;
    const x = (scrollLeft + clientWidth / 2 - pageElement.offsetLeft) / pageElement.offsetWidth;
    const y = (scrollTop + clientHeight / 2) / pageElement.offsetHeight;
    flushSync(() => (zoom = Math.min(Math.max(requestedZoom, MIN_ZOOM), MAX_ZOOM)));
    viewport.scrollTo(x * pageElement.offsetWidth - clientWidth / 2, y * pageElement.offsetHeight - clientHeight / 2);
  }

  function handleWheel(event: WheelEvent): void {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    setZoom(zoom * ZOOM_STEP ** (-event.deltaY / WHEEL_PIXELS_PER_ZOOM_STEP));
  }

  /** Scrolls to the top of a page without highlights. */
  function scrollToHighlight(): void {
    const boxes = listPrimaryBoxes(image).map((bounds) => rotateBounds(bounds, quarterTurnCount));
    if (!boxes[0]) return viewport.scrollTo({ top: 0 });
    const x = (Math.min(...boxes.map(({ left }) => left)) + Math.max(...boxes.map(({ right }) => right))) / 2;
    viewport.scrollTo(
      x * pageElement.offsetWidth - viewport.clientWidth / 2,
      boxes[0].top * pageElement.offsetHeight - viewport.clientHeight / 4,
    );
  }

  onMount(() => void (zoom = computeInitialZoom(image, viewport.clientWidth)));
  $effect(() => loader.requireWidth(viewportWidthPx * zoom * imageWidthRatio * devicePixelRatio));
  $effect(() => {
    void [displayedPageNumber, viewportWidthPx, quarterTurnCount];
    // The initial zoom must be laid out first. `viewport` is null if the component was destroyed meanwhile.
    tick().then(() => viewport && scrollToHighlight());
  });
</script>

{#snippet controls()}
  <button
    class="button"
    aria-label="Previous page"
    title="Previous page"
    disabled={pageNumber <= 1}
    onclick={() => showPage(pageNumber - 1)}
  >
    <ChevronLeft size={16} />
  </button>
  <label class="note">
    <input class="field" aria-label="Page" inputmode="numeric" value={pageNumber} onchange={handlePageInput} />
    of {pageCount}
  </label>
  <button
    class="button"
    aria-label="Next page"
    title="Next page"
    disabled={pageNumber >= pageCount}
    onclick={() => showPage(pageNumber + 1)}
  >
    <ChevronRight size={16} />
  </button>
  <button
    class="button"
    aria-label="Zoom out"
    title="Zoom out"
    disabled={zoom <= MIN_ZOOM}
    onclick={() => setZoom(zoom / ZOOM_STEP)}
  >
    <ZoomOut size={16} />
  </button>
  <button
    class="button"
    aria-label="Zoom in"
    title="Zoom in"
    disabled={zoom >= MAX_ZOOM}
    onclick={() => setZoom(zoom * ZOOM_STEP)}
  >
    <ZoomIn size={16} />
  </button>
  <button
    class="button"
    aria-label="Rotate"
    title="Rotate"
    onclick={() => (quarterTurnCount = (quarterTurnCount + 1) % 4)}
  >
    <RotateCw size={16} />
  </button>
{/snippet}

{@render toolbar(controls)}
{#if image.has_unlocated_highlight && !loader.error}
  <p class="note" role="status">Some cited words could not be located on this page. Text shows them.</p>
{/if}
<!-- svelte-ignore a11y_no_noninteractive_tabindex (in WebKit, keyboard scrolling requires a focusable element) -->
<div
  bind:this={viewport}
  bind:offsetWidth={viewportWidthPx}
  class="page-view"
  role="document"
  tabindex="0"
  aria-busy={loader.isLoading || decodedUrl !== image.url}
  onwheel={handleWheel}
>
  <div
    bind:this={pageElement}
    class="page-frame"
    style:width="{zoom * 100}%"
    style:aspect-ratio={isSideways ? 1 / aspectRatio : aspectRatio}
  >
    <div
      class={['page', { stale: pageNumber !== displayedPageNumber, rotated: quarterTurnCount > 0 }]}
      style:width="{imageWidthRatio * 100}%"
      style:aspect-ratio={aspectRatio}
      style:--rotation="{quarterTurnCount * 90}deg"
    >
      <img src={image.url} alt="Page {displayedPageNumber}" draggable="false" onload={() => (decodedUrl = image.url)} />
      {#each image.field_values as { text, bounds, font_size: fontSize }, index (index)}
        <span class="field-value" dir="auto" style:inset={formatInset(bounds)} style:font-size="{fontSize * 100}cqw">
          {text}
        </span>
      {/each}
      {#each image.highlight_boxes as { bounds, highlight_index: highlightIndex }, index (index)}
        <mark class={{ secondary: highlightIndex > 0 }} style:inset={formatInset(bounds)}></mark>
      {/each}
    </div>
  </div>
</div>

<style>
  .page-view {
    position: relative;
    overflow: auto scroll;
    border-top: 1px solid var(--border);
    outline-offset: -2px;
    background: var(--hover);
  }

  .page-frame {
    position: relative;
    margin-inline: auto;
    overflow: hidden;
  }

  .page {
    position: relative;
    container-type: inline-size;
    background: white;
  }

  .rotated {
    position: absolute;
    top: 50%;
    left: 50%;
    transform: translate(-50%, -50%) rotate(var(--rotation));
  }

  .field-value {
    position: absolute;
    display: flex;
    align-items: center;
    margin: 1px;
    padding-inline: 0.15em;
    background: white;
    color: black;
    line-height: 1.1;
    white-space: pre-line;
  }

  .stale {
    opacity: 0.4;
    transition: opacity 0s 0.3s;
  }

  img {
    position: absolute;
    width: 100%;
    height: 100%;
  }

  /* The page keeps its own colors in both themes, and can be dark. */
  mark {
    position: absolute;
    border-radius: 2px;
    background: rgb(255 200 0 / 32%);
    box-shadow: 0 1px 0 rgb(200 130 0);
    forced-color-adjust: none;
  }

  .secondary {
    background: rgb(255 200 0 / 18%);
  }

  label {
    white-space: nowrap;
  }

  input {
    width: 3rem;
    height: 1.6rem;
    padding-inline: 0.2rem;
    text-align: center;
  }
</style>
