<!-- A whole diff of any length, scrolling within the room that its parent's column leaves. -->
<script lang="ts">
  import VirtualList from "../parts/VirtualList.svelte";
  import type { FileDiff } from "../protocol/generated";
  import { layOut, type Block } from "./diff";
  import DiffBlock from "./DiffBlock.svelte";

  const { diff }: { diff: FileDiff } = $props();
  const blocks = $derived(layOut(diff));
  const LINE_HEIGHT = 20;
</script>

{#if diff.note !== null || blocks.length === 0}<p class="detail">{diff.note ?? "No lines differ."}</p>{/if}
{#if blocks.length > 0}
  <VirtualList
    items={blocks}
    role="group"
    label="Diff of {diff.path}"
    key={(_: Block, index: number) => index}
    estimate={(block: Block) => block.lines.length * LINE_HEIGHT}
    padding={4}
    overscan={1}
  >
    {#snippet item(block: Block)}<DiffBlock {block} path={diff.path} />{/snippet}
  </VirtualList>
{/if}

<style>
  p {
    padding: var(--s2) var(--s3);
  }
</style>
