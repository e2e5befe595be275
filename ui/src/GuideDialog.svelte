<!-- @component The user guide in a modal dialog. -->
<script lang="ts">
  import screenshotUrl from '../../docs/images/window.png';
  import * as backend from './lib/backend';
  import { shell } from './state/shell.svelte';
</script>

<dialog
  class="card"
  aria-label="User guide"
  onclose={() => (shell.isGuideOpen = false)}
  {@attach (dialog) => dialog.showModal()}
>
  <form method="dialog"><button class="button primary">Done</button></form>
  {#await backend.renderUserGuide() then html}
    <!-- eslint-disable-next-line svelte/no-at-html-tags -- the guide is compiled into the app, so it is trusted -->
    <div class="stack">{@html html.replace('images/window.png', screenshotUrl)}</div>
  {/await}
</dialog>

<style>
  dialog {
    width: 44rem;
    padding: 1.25rem 2rem 2rem;
  }

  form {
    position: sticky;
    top: 0;
    height: 0;
    text-align: end;
  }

  div :global {
    :is(h1, h2) {
      margin-top: 0.6rem;
      font-family: var(--font-serif);
    }

    img {
      width: 100%;
      border: 1px solid var(--border);
    }

    th {
      text-align: start;
    }
  }
</style>
