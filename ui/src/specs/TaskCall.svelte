<!-- A task's run in the timeline: a subagent, whose changes can be reviewed and undone alone. -->
<script lang="ts">
  import { useApp } from "../state/context";
  import type { CallProps } from "../timeline/calls";
  import { isRunning } from "../timeline/rows";
  import Subagent from "../timeline/Subagent.svelte";
  import { review, undo } from "./actions";

  const { session, call, open, ontoggle }: CallProps = $props();
  const app = useApp();
  const run = $derived({ sessionId: session.id, toolCallId: call.id });
  const undone = $derived(session.effects.changes?.undoneTasks.includes(call.id));
  const wrote = $derived(
    call.steps.some((step) => step.changedCount > 0 || (step.diff && step.status === "completed")),
  );
</script>

<Subagent {session} call={{ ...call, subject: "" }} {open} {ontoggle} />
{#if wrote && !isRunning(call)}
  <div class="actions row">
    <button class="link" aria-label="Review {call.title}" onclick={() => review(app, run, call.subject)}>Review</button>
    {#if undone}
      <span class="pill">Undone</span>
    {:else}
      <button class="link" aria-label="Undo {call.title}" onclick={() => undo(app, run)}>Undo</button>
    {/if}
  </div>
{/if}

<style>
  .actions {
    gap: var(--s3);
    padding-left: calc(var(--s5) + var(--s0));
    font-size: var(--size-detail);
  }

  button {
    min-height: var(--s6);
  }
</style>
