<!-- A session's checkpoints in one list, newest first. -->
<script lang="ts">
  import Dialog from "../parts/Dialog.svelte";
  import Placeholder from "../parts/Placeholder.svelte";
  import VirtualList from "../parts/VirtualList.svelte";
  import type { Session } from "../state/session.svelte";
  import type { Checkpoint } from "../timeline/rows";
  import TakeBack from "./TakeBack.svelte";

  const { session }: { session: Session } = $props();
</script>

<Dialog size="medium" title="Checkpoints">
  {#if session.checkpoints.length === 0}
    <Placeholder message="There are none yet. Each prompt makes one." />
  {:else}
    <VirtualList
      items={session.checkpoints.toReversed()}
      label="Checkpoints"
      key={({ id }: Checkpoint) => id}
      estimate={() => 44}
    >
      {#snippet item(checkpoint: Checkpoint)}
        <div class="row">
          <span class="pill figure">{checkpoint.number}</span>
          <span class="grow clip">{checkpoint.prompt}</span>
          <TakeBack {session} {checkpoint} />
        </div>
      {/snippet}
    </VirtualList>
  {/if}
</Dialog>

<style>
  .row {
    padding: var(--s2) 0;
    border-top: var(--border);
  }
</style>
