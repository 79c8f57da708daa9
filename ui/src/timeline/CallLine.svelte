<!-- A call that needs no card. -->
<script lang="ts">
  import { remark, wording } from "./calls";
  import Mishap from "./Mishap.svelte";
  import QuietLine from "./QuietLine.svelte";
  import Remark from "./Remark.svelte";
  import type { Call } from "./rows";

  const { call }: { call: Call } = $props();
  const words = $derived(wording(call));
</script>

<QuietLine icon={words.icon} label={words.verb} subject={words.subject} running={call.status === "in_progress"}>
  {#snippet aside()}
    {#if call.summary}<span class="detail figure">{call.summary}</span>{/if}
    <Mishap {call} />
  {/snippet}
</QuietLine>
{#if remark(call)}<p class="remark detail"><Remark {call} /></p>{/if}
