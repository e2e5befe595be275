<!-- @component A formula, rendered from its LaTeX. -->
<script lang="ts">
  import { renderFormula } from './formula';

  let { latex, isDisplay }: { latex: string; isDisplay: boolean } = $props();
</script>

<span
  class={['formula', { display: isDisplay }]}
  dir="ltr"
  {@attach (container) => void renderFormula(container, latex, isDisplay)}
></span>

<style>
  .display {
    display: block;
    padding-block: 0.3em;
    overflow: auto hidden;
  }

  .formula :global {
    mtd[columnalign='left'] {
      text-align: left;
    }

    mtd[columnalign='right'] {
      text-align: right;
    }
  }
</style>
