<!-- A session's rows along the rope that joins its checkpoints. -->
<script lang="ts">
  import { untrack } from "svelte";
  import Banner from "../parts/Banner.svelte";
  import Icon from "../parts/Icon.svelte";
  import VirtualList from "../parts/VirtualList.svelte";
  import type { Session } from "../state/session.svelte";
  import { Guide, type List } from "./guide.svelte";
  import { isDimmed, type Reach } from "./reach";
  import type { Row } from "./rows";
  import RowView from "./RowView.svelte";

  const props: { session: Session } = $props();
  const session = untrack(() => props.session);
  const { history } = session;

  const HEIGHTS: Partial<Record<Row["kind"], number>> = { prompt: 100, call: 48, restored: 80 };
  /** The next page is read when the reader is this many rows from it. */
  const AHEAD = 12;

  let list = $state<List & { showsEnd: () => boolean }>();
  let reach = $state.raw<Reach | null>(null);
  const lastId = $derived(session.rows.at(-1)?.id);
  const firstId = $derived(history.hasEarlier ? undefined : history.rows[0]?.id);
  const guide = new Guide(session, () => list);

  /** In pixels. Too low a guess has rows drawn that then turn out to be out of view. */
  function estimate(row: Row): number {
    if (row.kind === "message") return 32 + Math.round(row.text.length / 2);
    return row.kind === "call" && row.call.diff ? 140 : (HEIGHTS[row.kind] ?? 28);
  }

  function viewed(first: number, last: number): void {
    history.turn = history.rows[first]?.turn ?? 0;
    if (history.wanted) return;
    if (first < (history.following ? 1 : AHEAD)) void history.readEarlier();
    if (last >= history.rows.length - AHEAD) void history.readLater();
  }

  $effect(() => {
    if (session.sending) untrack(() => history.toLatest());
  });

  $effect(() => () => {
    history.forgetPages();
    history.following = true;
  });
</script>

<div class="timeline" {@attach guide.attach}>
  {#if history.problem}
    <div class="problem column">
      <Banner message={history.problem}>
        <button class="button" onclick={() => (history.problem = null)}>Try again</button>
      </Banner>
    </div>
  {/if}
  <VirtualList
    items={history.rows}
    label="Conversation"
    key={(row: Row) => row.id}
    {estimate}
    padding={8}
    onview={viewed}
    bind:following={() => history.following, (at: boolean | undefined) => (history.following = !!at && history.joined)}
    bind:this={list}
  >
    {#snippet item(row: Row)}
      <div class="column">
        <div
          class={[
            "rope",
            { dimmed: isDimmed(row, reach), first: row.id === firstId, sought: row.id === guide.flashed },
          ]}
          tabindex="-1"
          data-entry={row.entry}
        >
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
  {#if !history.following && !(history.joined && list?.showsEnd())}
    <button class="button jump" onclick={() => history.toLatest()}><Icon name="down" />Jump to latest</button>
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

  /* A row that grows lays out nothing outside the list. */
  .timeline > :global([role="region"]) {
    contain: strict;
  }

  /* WebKit, which alone has this property, paints an overlay scrollbar last: over a dialog too. */
  @supports (hanging-punctuation: first) {
    :global(.covered) .timeline > :global([role="region"]) {
      overflow: hidden;
    }
  }

  .timeline :global(::highlight(found)) {
    background-color: var(--found);
    color: var(--text);
  }

  .timeline :global(::highlight(current)) {
    background-color: var(--accent);
    color: var(--on-accent);
  }

  /* WebKit marks only text that can be selected. */
  .rope :global(button:not(.button)) {
    -webkit-user-select: text;
    user-select: text;
  }

  .problem {
    padding-block: var(--s2);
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

  .sought::before,
  .rope:focus-visible::before {
    left: -2px;
    width: var(--s1);
    border-radius: var(--s0);
    background: var(--accent);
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
    border-color: var(--line-strong);
    border-radius: var(--s4);
    translate: -50%;
  }
</style>
