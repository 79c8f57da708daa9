<!-- One coloured line of code. -->
<script lang="ts">
  import { hasHidden } from "../text/invisible";
  import Visible from "../text/Visible.svelte";
  import type { Span } from "./highlight";

  const { spans }: { spans: Span[] } = $props();
</script>

<!-- Nearly every line hides nothing, and is spared a component for each span. -->
{#if spans.some(({ text }) => hasHidden(text))}
  {#each spans as { text, scope, marked }, index (index)}<span class={[scope, { marked }]}>
      <Visible {text} />
    </span>{/each}
{:else}
  {#each spans as { text, scope, marked }, index (index)}<span class={[scope, { marked }]}>{text}</span>{/each}
{/if}

<style>
  /* No syntax colour has enough contrast on the mark. */
  span.marked {
    color: var(--text);
    border-radius: var(--s0);
    background: var(--mark);
  }

  .hljs-keyword,
  .hljs-selector-tag,
  .hljs-name,
  .hljs-meta {
    color: var(--violet);
  }

  .hljs-string,
  .hljs-regexp,
  .hljs-addition {
    color: var(--teal);
  }

  .hljs-title,
  .hljs-section,
  .hljs-attr,
  .hljs-attribute,
  .hljs-selector-class {
    color: var(--blue);
  }

  .hljs-number,
  .hljs-literal,
  .hljs-type,
  .hljs-built_in,
  .hljs-symbol,
  .hljs-deletion {
    color: var(--rust);
  }

  .hljs-comment,
  .hljs-quote {
    color: var(--text-faint);
  }
</style>
