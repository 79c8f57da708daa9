<!-- A spec's tasks under their groups and headings. Only those in view are drawn. -->
<script lang="ts">
  import { SvelteSet } from "svelte/reactivity";
  import Icon from "../parts/Icon.svelte";
  import VirtualList from "../parts/VirtualList.svelte";
  import type { Spec, SpecRequirement } from "../protocol/generated";
  import { stepped } from "../text/keys";
  import TaskDetails from "./TaskDetails.svelte";
  import TaskLine from "./TaskLine.svelte";
  import { rowsOf, type TreeRow } from "./tree";

  interface Props {
    spec: Spec;
    /** Work can start now. */
    idle: boolean;
    onrun: (tasks: string[]) => void;
    onread: (requirement: SpecRequirement) => void;
  }

  const { spec, idle, onrun, onread }: Props = $props();
  const ROW_HEIGHT = 28;
  /** A panel full of rows takes longer than a frame to make, so the first ones come this many at a time. */
  const ROWS_PER_FRAME = 8;
  const FIRST_ROWS = 48;
  /** The first frame is left to what stands above the tree. */
  let ready = $state(-ROWS_PER_FRAME);
  const folded = new SvelteSet<string>();
  const opened = new SvelteSet<string>();
  let last: TreeRow[] = [];
  const rows = $derived((last = rowsOf(spec, folded, last)));
  let list = $state<{ focus: (index: number, selector: string) => Promise<void> }>();

  $effect(() => {
    if (ready === Infinity) return;
    const frame = requestAnimationFrame(() => (ready += ready < FIRST_ROWS ? ROWS_PER_FRAME : Infinity));
    return () => cancelAnimationFrame(frame);
  });

  function toggle(set: SvelteSet<string>, id: string): void {
    if (!set.delete(id)) set.add(id);
  }

  function pressed(event: KeyboardEvent, index: number): void {
    const ends: Partial<Record<string, number>> = { Home: 0, End: rows.length - 1 };
    let next = ends[event.key] ?? stepped(event.key, index, rows.length);
    if (next === null) return;
    event.preventDefault();
    if (rows[next]?.kind === "section") next += next < index && next > 0 ? -1 : 1;
    void list?.focus(next, "button");
  }
</script>

<VirtualList
  items={ready < 0 ? [] : rows}
  label="Tasks"
  key={(row: TreeRow) => (row.kind === "task" ? row.task.id : row.index)}
  estimate={() => ROW_HEIGHT}
  padding={8}
  bind:this={list}
>
  {#snippet item(row: TreeRow, index: number)}
    {#if index >= ready}
      <div style:height="{ROW_HEIGHT}px"></div>
    {:else if row.kind === "section"}
      <div class="section row">
        <h3 class="detail grow clip" title={row.title}>{row.title}</h3>
        {#if row.left.length > 0}
          <button
            class="button quiet square"
            aria-label="Run {row.title}"
            title="Run these tasks"
            disabled={!idle}
            onclick={() => onrun(row.left)}
          >
            <Icon name="play" size={11} />
          </button>
        {/if}
      </div>
    {:else}
      {const { task } = $derived(row)}
      <TaskLine
        {row}
        {idle}
        open={task.leaf ? opened.has(task.id) : !folded.has(task.id)}
        ontoggle={() => toggle(task.leaf ? opened : folded, task.id)}
        onrun={() => onrun([task.id])}
        onkeydown={(event: KeyboardEvent) => pressed(event, index)}
      >
        {#if task.leaf}<TaskDetails {task} requirements={spec.requirements} {onread} />{/if}
      </TaskLine>
    {/if}
  {/snippet}
</VirtualList>

<style>
  .section {
    height: var(--control);
    padding: 0 var(--s2) 0 var(--s4);
  }
</style>
