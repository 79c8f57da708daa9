<!-- A task or a group, with its state and its Run button. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import Icon from "../parts/Icon.svelte";
  import { STATES, type TaskRow } from "./tree";

  interface Props {
    row: TaskRow;
    idle: boolean;
    open: boolean;
    ontoggle: () => void;
    onrun: () => void;
    onkeydown: (event: KeyboardEvent) => void;
    children: Snippet;
  }

  const { row, idle, open, ontoggle, onrun, onkeydown, children }: Props = $props();
  const DEEPEST = 4;
  const { task, state } = $derived(row);
  const title = $derived(task.title.replaceAll("`", ""));
  const name = $derived(task.number ? `${task.number} ${title}` : title);
  const aside = $derived.by(() => {
    if (!task.leaf && !open) return `${row.done} of ${row.total}`;
    return task.optional && state !== "done" ? "optional" : "";
  });
  const facts = $derived(
    [aside ? `${name} ${aside}` : name, STATES[state], task.unknown.length > 0 && "cites an unknown requirement"]
      .filter(Boolean)
      .join(", "),
  );
</script>

<div class={["task", state, { open: open && task.leaf }]} style:--depth={Math.min(task.depth, DEEPEST)}>
  <div class="line row">
    <button class="name row grow" aria-label={facts} aria-expanded={open} title={facts} onclick={ontoggle} {onkeydown}>
      <span class="mark">
        {#if state === "running"}<span class="spinner"></span>
        {:else if state === "done"}<Icon name="check" size={12} />
        {:else if state === "failed"}<Icon name="alert" size={13} />
        {:else}<span class="ring"></span>{/if}
      </span>
      <span class={["words", { group: !task.leaf, clip: !(open && task.leaf) }]}>
        {#if task.number}<span class="number">{task.number}</span>{/if}
        {title}
      </span>
      {#if aside}<span class="detail figure">{aside}</span>{/if}
      {#if task.unknown.length > 0}<span class="astray row"><Icon name="question" size={12} /></span>{/if}
    </button>
    {#if state !== "done" && state !== "running"}
      <button class="button quiet square" aria-label="Run {name}" title="Run" disabled={!idle} onclick={onrun}>
        <Icon name="play" size={11} />
      </button>
    {/if}
  </div>
  {#if open && task.leaf}<div class="more">{@render children()}</div>{/if}
</div>

<style>
  .task {
    padding: 0 var(--s2) 0 calc(var(--s4) + var(--depth) * var(--s3));
  }

  .task:hover,
  .open {
    background: var(--tint);
  }

  .line,
  .name {
    align-items: start;
    gap: var(--s1);
  }

  .name {
    padding: var(--s1) 0;
    line-height: var(--s5);
  }

  .mark,
  .astray {
    display: grid;
    flex: none;
    place-items: center;
    width: var(--s4);
    height: var(--s5);
  }

  .ring {
    width: calc(var(--s2) + var(--s0));
    height: calc(var(--s2) + var(--s0));
    border: 1.5px solid var(--text-faint);
    border-radius: 50%;
  }

  .queued .ring {
    border-color: var(--accent);
    border-style: dotted;
  }

  .unfinished .ring {
    border-color: var(--warn);
    background: linear-gradient(90deg, var(--warn) 50%, transparent 50%);
  }

  .done .mark {
    color: var(--good);
  }

  .failed .mark {
    color: var(--bad);
  }

  .astray {
    color: var(--warn);
  }

  .words {
    overflow-wrap: anywhere;
  }

  .done .words {
    color: var(--text-soft);
  }

  .group {
    font-weight: 600;
  }

  .number {
    color: var(--text-faint);
    font-variant-numeric: tabular-nums;
  }

  .more {
    padding: 0 var(--s2) var(--s3) var(--s5);
  }
</style>
