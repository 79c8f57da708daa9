<!-- Speaks up when a session does not simply work in its project's folder. -->
<script lang="ts">
  import { untrack } from "svelte";
  import Banner from "../parts/Banner.svelte";
  import { useApp } from "../state/context";
  import type { Session } from "../state/session.svelte";

  const { session }: { session: Session } = $props();
  const app = useApp();
  const listed = $derived(app.library.get(session.id));

  // The folder may have been renamed since the list was read.
  $effect(() => {
    if (session.notice || session.coverage?.state === "failed") untrack(() => app.library.refresh());
  });
</script>

{#if listed?.folderMissing}
  <div>
    <Banner tone="warn" message="This project is no longer at {listed.project}.">
      {#if app.host.offers("_belay/project/move")}
        <button class="button" onclick={() => (app.dialog = { kind: "locate", project: listed.project })}>
          Locate…
        </button>
      {/if}
    </Banner>
  </div>
{:else if listed?.worktree && app.host.offers("_belay/worktree/apply")}
  {#await import("../worktree/WorktreeBar.svelte") then { default: WorktreeBar }}<WorktreeBar
      {session}
      {listed}
    />{/await}
{/if}

<style>
  div {
    padding: var(--s2);
  }
</style>
