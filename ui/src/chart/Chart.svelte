<!-- @component One chart of a table, with a button that saves it as a picture. -->
<script lang="ts">
  import ImageDown from '@lucide/svelte/icons/image-down';
  import { MediaQuery } from 'svelte/reactivity';

  import { saveChart } from '../state/desktop';
  import { preferences } from '../state/preferences.svelte';
  import { type ChartPlan, describeChart } from './chart-plan';

  let { plan }: { plan: ChartPlan } = $props();
  const prefersDarkScheme = new MediaQuery('prefers-color-scheme: dark');
</script>

{#await import('./chart-renderer') then { drawChart, renderChartImage }}
  <figure>
    <!-- The colors of a canvas are fixed when it is drawn. -->
    {#key [preferences.values.theme, prefersDarkScheme.current].join()}
      <div role="img" aria-label={describeChart(plan)} dir="ltr">
        <canvas {@attach (canvas) => drawChart(canvas, plan)}></canvas>
      </div>
    {/key}
    <button class="button" onclick={() => saveChart(renderChartImage(plan))}>
      <ImageDown size={14} /> Save as a picture
    </button>
  </figure>
{/await}

<style>
  figure {
    margin-top: 0.5rem;
    text-align: end;
  }

  div {
    position: relative;
  }
</style>
