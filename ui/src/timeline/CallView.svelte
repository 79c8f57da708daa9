<!-- Chooses how a call is drawn, the agent's own or a subagent's. -->
<script lang="ts">
  import type { Session } from "../state/session.svelte";
  import Asked from "./Asked.svelte";
  import CallLine from "./CallLine.svelte";
  import { isMcp } from "./calls";
  import CommandCard from "./CommandCard.svelte";
  import EditCard from "./EditCard.svelte";
  import type { Call } from "./rows";
  import ToolLine from "./ToolLine.svelte";

  interface Props {
    session: Session;
    call: Call;
    open?: boolean;
    ontoggle: (open: boolean) => void;
  }

  const { session, call, open, ontoggle }: Props = $props();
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
