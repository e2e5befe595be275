<!-- @component Shows an export as a page, or as the text of its file. -->
<script lang="ts">
  import type { ExportPreview } from '../lib/protocol';
  import { openUrl } from '../state/desktop';

  let { preview, isBusy }: { preview?: ExportPreview; isBusy: boolean } = $props();

  /** Keeps a link of the document from navigating the window. */
  function interceptLinks(container: HTMLElement): void {
    container.addEventListener('click', (event) => {
      const href = (event.target as Element).closest('a')?.getAttribute('href');
      if (!href) return;
      event.preventDefault();
      if (href.startsWith('#')) container.querySelector(href)?.scrollIntoView({ block: 'nearest' });
      else openUrl(href);
    });
  }
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex (a scrollable region must be reachable by keyboard) -->
<section class="exported-document" aria-label="Preview" aria-busy={isBusy} tabindex="0" {@attach interceptLinks}>
  {#if preview?.is_html}
    <!-- eslint-disable-next-line svelte/no-at-html-tags -- the engine writes it from the answer tree and escapes all text -->
    {@html preview.content}
  {:else if preview}
    <pre>{preview.content}</pre>
  {/if}
</section>

<style>
  section {
    flex: 1;
    min-height: 0;
    padding: 1.75rem 2.25rem;
    border: 1px solid var(--border);
    border-radius: 4px;
    overflow: auto;
    color-scheme: light;
  }

  section > pre {
    margin: 0;
    font-size: 0.8rem;
    unicode-bidi: plaintext;
  }
</style>
