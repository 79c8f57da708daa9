<!-- Asks before deleting a session, and first looks for work that only its worktree or its clone has. -->
<script lang="ts">
  import { onMount } from "svelte";
  import Banner from "../parts/Banner.svelte";
  import Confirm from "../parts/Confirm.svelte";
  import { call, failureOf } from "../protocol/client";
  import type { WorktreeStatus } from "../protocol/generated";
  import { useApp } from "../state/context";
  import { Task } from "../state/task.svelte";
  import { count } from "../text/format";
  import { isBusy, nameOf, type Listed } from "./projects";

  const { listed }: { listed: Listed } = $props();
  const app = useApp();
  const MOST_NAMED = 6;
  const looking = new Task();
  let status = $state.raw<WorktreeStatus | null>(null);
  /** The host has refused once, and named the work that was never delivered. */
  let undelivered = $state(false);

  const goes = $derived(!!listed.worktree && !status?.shared);
  const unmerged = $derived(goes ? (status?.unmergedCount ?? 0) : 0);
  const warned = $derived(unmerged > 0 || looking.problem !== null || undelivered);
  const files = $derived(
    goes
      ? "So will its worktree. The project’s files, and any commits on its branch, stay."
      : listed.cloud
        ? "So will its clone on the host, unless another session uses it. What was delivered stays."
        : "Your files stay as they are.",
  );

  onMount(() => {
    if (listed.worktree) void look();
  });

  async function look(): Promise<void> {
    await looking.run(async () => {
      status = await call(app.host, "_belay/worktree/status", { sessionId: listed.id });
    });
  }

  async function remove(): Promise<void> {
    try {
      await app.delete(listed.id, warned);
    } catch (error) {
      // It may have done more work since the look.
      if (listed.worktree) void look();
      if (listed.cloud && failureOf(error)?.code === "invalid") undelivered = true;
      throw error;
    }
  }

  function some(paths: string[], all: number): string {
    return paths.slice(0, MOST_NAMED).join(", ") + (all > MOST_NAMED ? ", …" : "");
  }
</script>

<Confirm
  title="Delete this session?"
  summary="“{nameOf(listed)}” and its checkpoints will be gone for good. {files}{isBusy(listed)
    ? ' Its turn will be stopped.'
    : ''}"
  label={warned ? "Delete anyway" : "Delete"}
  danger
  ready={!looking.busy}
  action={remove}
>
  {#if looking.busy}
    <p class="row soft" role="status"><span class="spinner"></span>Looking for work that was not brought back…</p>
  {:else if looking.problem}
    <Banner tone="warn" message={`The worktree may hold work that the project lacks.\n${looking.problem}`} />
  {:else if status && goes}
    {#if unmerged > 0}
      <Banner
        tone="warn"
        message={`Changes to ${count(unmerged, "file")} were never brought back, and will be lost:\n${some(status.unmerged, unmerged)}`}
      >
        <button class="button" onclick={() => (app.dialog = { kind: "merge", listed, undo: false })}>
          Bring back…
        </button>
      </Banner>
    {/if}
    {#if status.uncovered.length > 0}
      <p class="detail">
        Deleted too, and not compared with the project: {some(
          status.uncovered.map(({ path }) => path),
          status.uncovered.length,
        )}
      </p>
    {/if}
  {/if}
</Confirm>
