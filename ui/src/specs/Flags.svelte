<!-- What is amiss in a spec: files that were not understood, and gaps between requirements and tasks. -->
<script lang="ts">
  import Banner from "../parts/Banner.svelte";
  import type { Spec, SpecRequirement } from "../protocol/generated";
  import { count } from "../text/format";
  import Requirements from "./Requirements.svelte";

  const { spec, onread }: { spec: Spec; onread: (requirement: SpecRequirement) => void } = $props();
  const MOST = 50;
  const uncited = $derived(spec.requirements.filter((requirement) => requirement.uncited));
  const astray = $derived(spec.tasks.filter(({ unknown }) => unknown.length > 0));
</script>

{#each spec.summary.problems as { line, cause }, index (index)}
  <Banner tone="warn" silent message="{line ? `Line ${line}: ` : ''}{cause}" />
{/each}
{#if uncited.length > 0}
  <details>
    <summary>{count(uncited.length, "requirement")} without a task</summary>
    <div class="found"><Requirements requirements={uncited} {onread} /></div>
  </details>
{/if}
{#if astray.length > 0}
  <details>
    <summary>Unknown requirements in {count(astray.length, "task")}</summary>
    <ul class="found plain detail">
      {#each astray.slice(0, MOST) as task (task.id)}
        <li>Task {task.number ?? task.title} cites {task.unknown.join(", ")}</li>
      {/each}
      {#if astray.length > MOST}<li>and {astray.length - MOST} more</li>{/if}
    </ul>
  </details>
{/if}

<style>
  summary {
    color: var(--warn);
    font-size: var(--size-detail);
    cursor: pointer;
  }

  .found {
    max-height: calc(var(--pane) / 2);
    padding-top: var(--s1);
    overflow: auto;
  }
</style>
