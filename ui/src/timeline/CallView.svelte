<!-- Chooses how a call is drawn, the agent's own or a subagent's. -->
<script lang="ts">
  import Asked from "./Asked.svelte";
  import CallLine from "./CallLine.svelte";
  import { isMcp, type CallProps } from "./calls";
  import CommandCard from "./CommandCard.svelte";
  import EditCard from "./EditCard.svelte";
  import ToolLine from "./ToolLine.svelte";

  const { session, call, open, ontoggle }: CallProps = $props();
  const quietHook = $derived(call.hook !== null && call.status !== "failed" && call.changedCount === 0);
</script>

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
