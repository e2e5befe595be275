<!-- @component Lists the warnings that a document to hand in leaves out of its text. -->
<script lang="ts">
  import { formatCount } from '../lib/format';
  import type { OpenWarning } from '../lib/protocol';

  /** `areComments` is true if the file has the warnings as comments. */
  let { warnings, areComments }: { warnings: OpenWarning[]; areComments: boolean } = $props();
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex (a scrollable region must be reachable by keyboard) -->
<section class="card" aria-label="Open warnings" tabindex="0">
  <p>
    <strong>{formatCount(warnings.length, 'open warning')}.</strong>
    {areComments ? 'The Word file has a comment for each.' : 'The document will show no sign of this.'}
  </p>
  <ul>
    {#each warnings as { text, label, reason, is_severe: isSevere }, index (index)}
      <li title={reason}><bdi>{text}</bdi> <span class={{ severe: isSevere }}>{label}</span></li>
    {/each}
  </ul>
</section>

<style>
  section {
    flex: none;
    max-height: 30%;
    padding: 0.5rem 0.75rem;
    overflow-y: auto;
    font-size: var(--font-size-small);
  }

  ul {
    margin-top: 0.25rem;
    padding-inline-start: 1.1rem;
  }

  span {
    color: var(--warning);
    font-weight: 600;
  }

  .severe {
    color: var(--error);
  }
</style>
