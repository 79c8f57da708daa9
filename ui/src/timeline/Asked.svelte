<!-- A question that the agent asked, with the user's answer. -->
<script lang="ts">
  import Icon from "../parts/Icon.svelte";
  import Quoted from "../text/Quoted.svelte";
  import Bubble from "./Bubble.svelte";
  import Mishap from "./Mishap.svelte";
  import QuietLine from "./QuietLine.svelte";
  import { isRunning, type Call } from "./rows";

  const { call }: { call: Call } = $props();
</script>

{#if isRunning(call)}
  <QuietLine icon="question" label="Waiting for your answer" />
{:else}
  <div class="stack" role="group" aria-label="Question">
    <div class="asked row soft">
      <span class="icon"><Icon name="question" /></span>
      <p><Quoted text={call.subject} /></p>
      {#if call.status === "completed" && !call.note}<span class="pill">Skipped</span>{/if}
      <Mishap {call} />
    </div>
    {#if call.note}<Bubble text={call.note} attachments={[]} />{/if}
  </div>
{/if}

<style>
  .stack {
    gap: var(--s1);
    padding: var(--s0) 0 var(--s1);
  }

  .asked {
    align-items: start;
  }

  .icon {
    padding-top: calc(var(--s0) + 1px);
  }

  p {
    overflow-wrap: anywhere;
    white-space: pre-wrap;
  }
</style>
