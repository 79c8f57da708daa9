<!-- Says that a session works apart from its project, and how much of its work has not come back. -->
<script lang="ts">
  import Icon from "../parts/Icon.svelte";
  import { call, messageOf } from "../protocol/client";
  import type { SessionSummary, WorktreeStatus } from "../protocol/generated";
  import { useApp } from "../state/context";
  import type { Session } from "../state/session.svelte";
  import { baseName, count } from "../text/format";

  const { session, listed }: { session: Session; listed: SessionSummary } = $props();
  const app = useApp();

  let status = $state.raw<WorktreeStatus | null>(null);
  let problem = $state<string | null>(null);
  let latest = 0;
  // Files change in a turn, in a dialog, or while the user is in another program.
  const settled = $derived(session.link === "open" && !session.busy && !app.dialog);
  const words = $derived.by(() => {
    if (problem !== null || !status) return problem ?? "";
    const project = baseName(listed.project);
    if (status.unmergedCount > 0) return `${count(status.unmergedCount, "file")} not in ${project} yet`;
    return status.canUndo ? `Brought back into ${project}` : "Nothing to bring back yet";
  });

  $effect(() => {
    if (session.effects.changes) void look();
  });

  async function look(): Promise<void> {
    if (!settled) return;
    const mine = ++latest;
    try {
      const answer = await call(app.host, "_belay/worktree/status", { sessionId: session.id });
      if (mine === latest) [status, problem] = [answer, null];
    } catch (error) {
      if (mine === latest) [status, problem] = [null, messageOf(error)];
    }
  }
</script>

<svelte:window onfocus={look} />

<section class="row" aria-label="Worktree">
  <Icon name="tree" size={13} />
  <code title={listed.worktree?.folder}>{listed.worktree?.branch}</code>
  <span class="grow clip" role="status" title={words}>{words}</span>
  {#if status?.canUndo}
    <button
      class="button quiet"
      aria-label="Undo bringing back"
      onclick={() => (app.dialog = { kind: "merge", listed, undo: true })}
    >
      <Icon name="undo" size={13} />Undo
    </button>
  {/if}
  <button class="button" onclick={() => (app.dialog = { kind: "merge", listed, undo: false })}>
    <Icon name="merge" size={13} />Bring back…
  </button>
</section>

<style>
  section {
    flex: none;
    padding: var(--s1) var(--s3) var(--s1) var(--s5);
    border-bottom: var(--border);
    background: var(--tint);
    color: var(--text-soft);
    font-size: var(--size-detail);
  }

  code {
    color: var(--text);
    white-space: nowrap;
  }
</style>
