<!-- How many lines were added and removed. -->
<script lang="ts">
  import type { LineCounts } from "../protocol/generated";
  import { grouped } from "../text/format";

  const { lines }: { lines: LineCounts } = $props();
</script>

<span class="figure">
  {#if lines.added}<span class="added">+{grouped(lines.added)}</span>{/if}
  {#if lines.removed}<span class="removed">−{grouped(lines.removed)}</span>{/if}
</span>

<style>
  .figure {
    font-size: var(--size-detail);
    font-weight: 400;
  }

  .added {
    color: var(--good);
  }

  .removed {
    color: var(--bad);
  }
</style>
