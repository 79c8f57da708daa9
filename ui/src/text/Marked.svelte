<!-- A command line with some of its parts marked. -->
<script lang="ts">
  import { marked, type Span } from "./rules";
  import Visible from "./Visible.svelte";

  const { text, spans }: { text: string; spans: (Span | null)[] } = $props();
</script>

{#each marked(text, spans) as piece, index (index)}{#if piece.marked}<mark>
      <Visible text={piece.text} />
    </mark>{:else}<Visible text={piece.text} />{/if}{/each}

<style>
  mark {
    border-radius: var(--radius-small);
    background: var(--warn-wash);
    color: var(--warn);
    box-shadow: 0 0 0 var(--s0) var(--warn-wash);
  }
</style>
