<!-- A session's rows along the rope that joins its checkpoints. -->
<script lang="ts">
  import Banner from "../parts/Banner.svelte";
  import Icon from "../parts/Icon.svelte";
  import VirtualList from "../parts/VirtualList.svelte";
  import type { Session } from "../state/session.svelte";
  import { isDimmed, type Reach } from "./reach";
  import type { Row } from "./rows";
  import RowView from "./RowView.svelte";

  const { session }: { session: Session } = $props();

  const HEIGHTS: Partial<Record<Row["kind"], number>> = { prompt: 100, message: 80, call: 48, restored: 80 };

  let following = $state(true);
  let reach = $state.raw<Reach | null>(null);
  const lastId = $derived(session.rows.at(-1)?.id);

  $effect(() => {
    if (session.sending) following = true;
  });
</script>

<div class="timeline">
  <VirtualList
    items={session.rows}
    label="Conversation"
    key={(row: Row) => row.id}
    estimate={(row: Row) => HEIGHTS[row.kind] ?? 28}
    padding={8}
    bind:following
  >
    {#snippet item(row: Row)}
      <div class="column">
        <div class={["rope", { dimmed: isDimmed(row, reach), first: row === session.rows[0] }]}>
          <svelte:boundary onerror={(error: unknown) => reportError(error)}>
            {#snippet failed()}<Banner
                tone="warn"
                message="This part of the conversation could not be drawn."
                silent
              />{/snippet}
            <RowView {session} {row} last={row.id === lastId} onreach={(next: Reach | null) => (reach = next)} />
          </svelte:boundary>
        </div>
      </div>
    {/snippet}
  </VirtualList>
  {#if !following}
    <button class="button jump" onclick={() => (following = true)}><Icon name="down" />Jump to latest</button>
  {/if}
</div>

<style>
  .timeline {
    position: relative;
    display: flex;
    flex: 1 1 0;
    flex-direction: column;
    min-height: var(--bar);
  }

  .rope {
    --rope: calc(-1 * var(--s6));
    position: relative;
    padding: var(--s0) 0 var(--s0) var(--s6);
  }

  .rope::before {
    position: absolute;
    inset: 0 auto 0 -1px;
    width: 2px;
    background: var(--line);
    content: "";
  }

  .first::before {
    top: var(--s8);
  }

  .rope > :global(*) {
    transition: opacity var(--quick);
  }

  .dimmed > :global(*) {
    opacity: var(--dimmed);
  }

  .jump {
    position: absolute;
    bottom: var(--s3);
    left: 50%;
    border-radius: var(--s4);
    box-shadow: var(--lift);
    translate: -50%;
  }
</style>
