<!-- Part of a code block. It is coloured again only when its own text changes. -->
<script lang="ts">
  import { highlight } from "./highlight";
  import Spans from "./Spans.svelte";

  const { text, language }: { text: string; language: string } = $props();
  const settled = $derived(text);
  const lines = $derived(highlight(settled.split("\n"), language));
</script>

{#each lines as spans, index (index)}<pre><Spans {spans} /></pre>{/each}

<style>
  pre {
    min-height: var(--s5);
  }
</style>
