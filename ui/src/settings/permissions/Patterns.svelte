<!-- A rule's patterns. A long list opens on request. -->
<script lang="ts">
  import { grouped } from "../../text/format";
  import Visible from "../../text/Visible.svelte";

  const { patterns }: { patterns: string[] } = $props();
  const AT_FIRST = 8;
  let all = $state(false);
</script>

{#each all ? patterns : patterns.slice(0, AT_FIRST) as pattern, index (index)}
  <code><Visible text={pattern} /></code>
{/each}
{#if patterns.length > AT_FIRST}
  <button class="link" aria-expanded={all} onclick={() => (all = !all)}>
    {all ? "Show fewer" : `and ${grouped(patterns.length - AT_FIRST)} more`}
  </button>
{/if}

<style>
  code {
    min-width: 0;
    padding: 0 var(--s1);
    border-radius: var(--radius-small);
    background: var(--hover);
    white-space: pre-wrap;
  }

  button {
    font-size: var(--size-detail);
  }
</style>
