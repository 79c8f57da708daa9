<!-- A run of a diff's lines. -->
<script lang="ts">
  import { count } from "../text/format";
  import type { Block } from "./diff";
  import DiffLine from "./DiffLine.svelte";
  import { spansOf } from "./words";

  const { block, path }: { block: Block; path: string } = $props();
  const coloured = $derived(spansOf(block.lines, path));
</script>

{#if block.skipped > 0}<div class="skipped detail">{count(block.skipped, "unchanged line")}</div>{/if}
{#each block.lines as line, index (index)}<DiffLine {line} spans={coloured[index] ?? []} />{/each}

<style>
  .skipped {
    margin: var(--s1) 0;
    padding: var(--s0) calc(var(--s10) + var(--s6));
    background: var(--quote);
  }
</style>
