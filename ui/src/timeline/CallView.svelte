<!-- Chooses how a call is drawn, the agent's own or a subagent's. -->
<script lang="ts">
  import Asked from "./Asked.svelte";
  import CallLine from "./CallLine.svelte";
  import { isMcp, type CallProps } from "./calls";
  import CommandCard from "./CommandCard.svelte";
  import EditCard from "./EditCard.svelte";
  import type { Call } from "./rows";
  import ToolLine from "./ToolLine.svelte";
  import Whole from "./Whole.svelte";

  const { session, call: given, open, ontoggle }: CallProps = $props();
</script>

<Whole {session} call={given} {open}>
  {#snippet children(call: Call)}
    {const quietHook = $derived(call.hook !== null && call.status !== "failed" && call.changedCount === 0)}
    {#if quietHook || (isMcp(call) && call.subject)}
      <ToolLine {session} {call} {open} {ontoggle} />
    {:else if call.kind === "execute"}
      <CommandCard {session} {call} {open} {ontoggle} />
    {:else if call.tool === "ask_user" && call.subject}
      <Asked {call} />
    {:else if call.diff}
      <EditCard {call} diff={call.diff} {open} {ontoggle} />
    {:else}
      <CallLine {call} />
    {/if}
  {/snippet}
</Whole>
