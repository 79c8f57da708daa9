<!-- What a task says, the requirements that it serves, and what came of running it. -->
<script lang="ts">
  import Markdown from "../markdown/Markdown.svelte";
  import type { SpecRequirement, SpecTask } from "../protocol/generated";
  import { useApp } from "../state/context";
  import { review, showInTimeline, undo } from "./actions";
  import Requirements from "./Requirements.svelte";
  import { citedBy } from "./tree";

  interface Props {
    task: SpecTask;
    requirements: SpecRequirement[];
    onread: (requirement: SpecRequirement) => void;
  }

  const { task, requirements, onread }: Props = $props();
  const app = useApp();
  const { run } = $derived(task);
  const cited = $derived(citedBy(task, requirements));
  // The list below says the same, and more.
  const details = $derived(cited.length > 0 ? task.details.replace(/^\s*- _Requirements: .*_$/m, "") : task.details);
</script>

<div class="details stack">
  {#if task.state === "failed"}<p class="failure">{run?.problem}</p>{/if}
  {#if task.state === "unfinished"}<p class="warning">It was begun and not finished. Run it to go on.</p>{/if}
  {#if details.trim()}<div class="soft"><Markdown text={details.replace(/^ {4}/gm, "  ")} growing={false} /></div>{/if}
  {#if cited.length > 0}<Requirements requirements={cited} {onread} />{/if}
  {#if task.unknown.length > 0}<p class="warning">There is no requirement {task.unknown.join(" or ")}.</p>{/if}
  {#if run}
    <div class="buttons row">
      <button class="button" onclick={() => showInTimeline(app, run)}>Timeline</button>
      <button class="button" onclick={() => review(app, run, task.id)}>Diff</button>
      {#if run.undone}
        <span class="pill">Undone</span>
      {:else if task.state !== "running"}
        <button class="button" onclick={() => undo(app, run)}>Undo</button>
      {/if}
    </div>
  {:else if task.state === "done"}
    <p class="detail">Belay has no run of it on record, so there is nothing to undo.</p>
  {:else if !details.trim() && cited.length === 0}
    <p class="detail">It has no details.</p>
  {/if}
</div>

<style>
  .details {
    gap: var(--s2);
    font-size: var(--size-detail);
    overflow-wrap: anywhere;
  }

  .details :global(.markdown ul) {
    padding-left: var(--s4);
  }

  .failure {
    color: var(--bad);
  }

  .warning {
    color: var(--warn);
  }

  .buttons {
    flex-wrap: wrap;
    gap: var(--s1);
  }
</style>
