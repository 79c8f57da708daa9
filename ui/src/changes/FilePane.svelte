<!-- One file's diff in a review, under a bar of what can be done with the file. -->
<script lang="ts">
  import Counts from "../code/Counts.svelte";
  import Icon from "../parts/Icon.svelte";
  import Placeholder from "../parts/Placeholder.svelte";
  import VirtualList from "../parts/VirtualList.svelte";
  import Path from "../text/Path.svelte";
  import CommentBox from "./CommentBox.svelte";
  import { samePlace, type Comment } from "./comments.svelte";
  import HunkHead from "./HunkHead.svelte";
  import ReviewRows from "./ReviewRows.svelte";
  import type { Reviewing } from "./reviewing.svelte";
  import { firstChange, itemsOf, placeOf, type Item } from "./rows";

  const { reviewing }: { reviewing: Reviewing } = $props();
  const LINE_HEIGHT = 20;
  const HEAD_HEIGHT = 36;

  let pane: HTMLElement;
  let list = $state<{ focus: (index: number, selector: string) => Promise<void> }>();
  const { path, diff } = $derived(reviewing);
  const file = $derived(reviewing.files?.find((listed) => listed.path === path));
  // A file that is all new or all gone has only one side.
  const layout = $derived(file?.kind === "modified" ? reviewing.layout : "unified");
  const items = $derived(diff ? itemsOf(diff, layout, reviewing.revealed, reviewing.ended) : []);
  const gone = $derived(!!diff?.hunks.length && diff.hunks.every((hunk) => hunk.now?.fate === "takenBack"));

  const isShown = (comment: Comment): boolean =>
    items.some(
      (item) =>
        item.kind === "rows" &&
        item.rows.some((row) =>
          row.some((line) => line?.text === comment.code && samePlace(placeOf(path, item.hunk, line), comment)),
        ),
    );
  /** Comments on lines that this diff does not show. */
  const strays = $derived(
    diff ? reviewing.session.draft.comments.all.filter((comment) => comment.path === path && !isShown(comment)) : [],
  );

  /** Moves the focus to the next or the previous hunk. */
  export function step(by: 1 | -1): void {
    const focused = document.activeElement?.closest<HTMLElement>("[data-index]");
    const from = focused && pane.contains(focused) ? Number(focused.dataset.index) : -1;
    const isNext = (item: Item, index: number): boolean => item.kind === "head" && (index - from) * by > 0;
    const index = by > 0 ? items.findIndex(isNext) : items.findLastIndex(isNext);
    if (index >= 0) void list?.focus(index, "[role=group]");
  }
</script>

<section aria-label="Chosen file" bind:this={pane}>
  <div class="bar row">
    <Path {path} />
    {#if diff}<Counts lines={diff.lines} />{/if}
    <span class="grow"></span>
    {#if reviewing.canOpen && file?.kind !== "deleted"}
      <button class="button quiet" onclick={() => reviewing.openInEditor(diff?.hunks[0] && firstChange(diff.hunks[0]))}>
        <Icon name="pencil" size={13} />Open in editor
      </button>
    {/if}
    {#if gone}
      <span class="pill">Taken back</span>
    {:else if reviewing.canTakeBack}
      <button class="button" onclick={({ detail }) => detail < 2 && reviewing.takeBack()}>
        <Icon name="undo" size={13} />Take back this file
      </button>
    {/if}
  </div>
  {#if reviewing.diffProblem}
    <Placeholder state="failed" message={reviewing.diffProblem}>
      <button class="button" onclick={() => reviewing.show(path)}>Try again</button>
    </Placeholder>
  {:else if !diff}
    <Placeholder state="waiting" message="Comparing…" />
  {:else}
    {#if strays.length > 0}
      <div class="strays">
        {#each strays as place (`${place.mark}${place.number} ${place.code}`)}<CommentBox
            {reviewing}
            {place}
            quoted
          />{/each}
      </div>
    {/if}
    {#if diff.note !== null || items.length === 0}<p class="detail">{diff.note ?? "No lines differ."}</p>{/if}
    {#key path}
      <VirtualList
        bind:this={list}
        {items}
        label="Diff of {path}"
        key={(item: Item) => `${layout}.${item.key}`}
        estimate={(item: Item) => (item.kind === "rows" ? item.rows.length * LINE_HEIGHT : HEAD_HEIGHT)}
        overscan={1}
      >
        {#snippet item(item: Item)}
          {#if item.kind === "rows"}
            <ReviewRows {reviewing} hunk={item.hunk} rows={item.rows} />
          {:else if item.kind === "head"}
            <HunkHead {reviewing} hunk={item.hunk} index={item.index} hidden={item.hidden} of={diff.hunks.length} />
          {:else}
            <button class="button quiet tail" onclick={() => reviewing.reveal(diff.hunks.length)}>
              <Icon name="down" size={12} />Show the lines below
            </button>
          {/if}
        {/snippet}
      </VirtualList>
    {/key}
  {/if}
</section>

<style>
  section {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-width: 0;
    min-height: 0;
  }

  .bar {
    flex: none;
    height: var(--s10);
    padding: 0 var(--s2) 0 var(--s3);
    border-bottom: var(--border);
    background: var(--tint);
  }

  .strays {
    flex: none;
    max-height: 30%;
    overflow: auto;
    border-bottom: var(--border);
  }

  p {
    padding: var(--s2) var(--s3);
  }

  .tail {
    margin: var(--s1);
  }
</style>
