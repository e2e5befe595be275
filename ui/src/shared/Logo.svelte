<!-- @component The app icon, `size` pixels square. -->
<script lang="ts">
  import iconUrl from '../../../icons/icon.svg';

  let { size }: { size: number } = $props();
</script>

<img src={iconUrl} alt="" width={size} height={size} draggable="false" />
