<!-- A run of reads, as one line. -->
<script lang="ts">
  import { count } from "../text/format";
  import CallLine from "./CallLine.svelte";
  import QuietLine from "./QuietLine.svelte";
  import type { Call } from "./rows";

  const { calls, open, ontoggle }: { calls: Call[]; open?: boolean; ontoggle: (open: boolean) => void } = $props();
  const files = $derived(new Set(calls.filter((call) => call.status !== "failed").map((call) => call.subject)).size);
  const failed = $derived(calls.filter((call) => call.status === "failed").length);
  const running = $derived(calls.some((call) => call.status === "in_progress"));
</script>

{#snippet lines()}
  {#each calls as call, index (index)}<CallLine {call} />{/each}
{/snippet}

{#if files < 2}
  {@render lines()}
{:else}
  <QuietLine icon="file" label="Read {count(files, 'file')}" {running} {open} {ontoggle}>
    {#snippet aside()}
      {#if failed}<span class="pill tone-bad">{failed} not read</span>{/if}
    {/snippet}
    {@render lines()}
  </QuietLine>
{/if}
