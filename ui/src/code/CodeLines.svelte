<!-- Part of a code block. It is coloured again only when its own text changes. -->
<script lang="ts">
  import { highlight, type Span } from "./highlight";
  import Spans from "./Spans.svelte";

  const { text, language }: { text: string; language: string } = $props();
  const settled = $derived(text);
  let last: Span[][] = [];
  // A line that is as it was keeps its identity, and is not drawn again.
  const lines = $derived(
    (last = highlight(settled.split("\n"), language).map((spans, index) => ifSame(last[index], spans) ?? spans)),
  );

  function ifSame(known: Span[] | undefined, spans: Span[]): Span[] | undefined {
    const same = known?.every(({ text, scope }, index) => text === spans[index]?.text && scope === spans[index].scope);
    return same && known?.length === spans.length ? known : undefined;
  }
</script>

{#each lines as spans, index (index)}<pre><Spans {spans} /></pre>{/each}

<style>
  pre {
    min-height: var(--s5);
  }
</style>
