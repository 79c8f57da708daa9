<!-- Some rows of a hunk, unified or side by side, each with its comment. The arrow keys move between their numbers. -->
<script lang="ts">
  import type { Line } from "../code/diff";
  import DiffLine from "../code/DiffLine.svelte";
  import { spansOf } from "../code/words";
  import type { Hunk } from "../protocol/generated";
  import CommentBox from "./CommentBox.svelte";
  import { samePlace, type Place } from "./comments.svelte";
  import type { Reviewing } from "./reviewing.svelte";
  import { placeOf, type Row } from "./rows";

  const { reviewing, hunk, rows }: { reviewing: Reviewing; hunk: Hunk; rows: Row[] } = $props();
  const { path, commenting } = $derived(reviewing);
  const distinct = (all: Row): Line[] => [...new Set(all)].filter((line) => line !== undefined);
  const lines = $derived(distinct(rows.flat()));
  const coloured = $derived(new Map(spansOf(lines, path).map((spans, index) => [lines[index], spans])));
  /** The one that Tab stops at. */
  const stop = $derived(lines.find((line) => line.mark !== " "));
  const SIDES: Partial<Record<string, string>> = { "-": "removed line", "+": "added line" };

  function hasComment(place: Place): boolean {
    return (!!commenting && samePlace(commenting, place)) || !!reviewing.session.draft.comments.at(place);
  }

  function pressed(event: KeyboardEvent & { currentTarget: HTMLElement }): void {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!by) return;
    event.preventDefault();
    const numbers = [...(event.currentTarget.closest("section")?.querySelectorAll<HTMLElement>(".number") ?? [])];
    numbers[numbers.indexOf(event.currentTarget) + by]?.focus();
  }
</script>

<div class={{ gone: hunk.now?.fate === "takenBack" }}>
  {#each rows as row, index (index)}
    <div class={{ sides: row.length > 1 }}>
      {#each row as line, side (side)}
        {#if line}
          {const number = $derived(line.mark === "-" || (row.length > 1 && side === 0) ? line.before : line.after)}
          <DiffLine {line} spans={coloured.get(line) ?? []}>
            {#snippet gutter()}
              <button
                class="number"
                tabindex={line === stop ? 0 : -1}
                aria-label="Comment on {SIDES[line.mark] ?? 'line'} {number}"
                onclick={() => (reviewing.commenting = placeOf(path, hunk, line))}
                onkeydown={pressed}
              >
                {number}
              </button>
            {/snippet}
          </DiffLine>
        {:else}
          <div class="nothing"></div>
        {/if}
      {/each}
    </div>
    {#each distinct(row) as line (line.mark)}
      {const place = $derived(placeOf(path, hunk, line))}
      {#if hasComment(place)}<CommentBox {reviewing} {place} />{/if}
    {/each}
  {/each}
</div>

<style>
  .sides {
    display: grid;
    grid-template-columns: repeat(2, minmax(0, 1fr));
  }

  .sides > :global(:first-child) {
    border-right: var(--border);
  }

  .nothing {
    background: var(--sunken);
  }

  .gone :global(.line:is(.added, .removed)) {
    --mark: var(--selected);
    background: var(--quote);
  }

  .gone :global(.added pre) {
    text-decoration: line-through;
  }

  .number {
    flex: none;
    min-width: calc(var(--s10) + var(--s2));
    padding: 0 var(--s1);
    border-radius: var(--radius-small);
    color: var(--text-soft);
    font: var(--size-detail) / var(--s5) var(--mono);
    text-align: right;
  }

  div :global(.line:hover > .number) {
    background: var(--selected);
  }

  div :global(.line > .number:hover) {
    background: var(--accent);
    color: var(--on-accent);
  }
</style>
