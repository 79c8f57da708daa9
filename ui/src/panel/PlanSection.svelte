<!-- The agent's own list of steps. -->
<script lang="ts">
  import type { PlanEntry } from "@agentclientprotocol/sdk";
  import Icon from "../parts/Icon.svelte";

  const { steps }: { steps: PlanEntry[] } = $props();
  const done = $derived(steps.filter((step) => step.status === "completed").length);
  const STATES = { pending: "To do", in_progress: "In progress", completed: "Done" };
</script>

<section aria-label="Plan">
  <div class="row">
    <h3 class="grow">Plan</h3>
    <span class="soft figure">{done} of {steps.length}</span>
  </div>
  <ol class="plain">
    {#each steps as { content, status }, index (index)}
      <li class={status}>
        <span class="mark" role="img" aria-label={STATES[status]}>
          {#if status === "completed"}<Icon name="check" size={12} />{/if}
        </span>
        <span class="grow">{content}</span>
      </li>
    {/each}
  </ol>
</section>

<style>
  li {
    display: flex;
    gap: var(--s2);
    padding: var(--s0) 0;
    color: var(--text-soft);
    overflow-wrap: anywhere;
  }

  .mark {
    flex: none;
    width: var(--s3);
    height: var(--s3);
    margin-top: var(--s1);
    border-radius: 50%;
  }

  .pending .mark {
    border: 1.5px solid var(--line-strong);
  }

  .in_progress {
    color: var(--text);
  }

  .in_progress .mark {
    border: 3.5px solid var(--accent);
  }

  .completed {
    color: var(--text-faint);
  }

  .completed .grow {
    text-decoration: line-through;
  }
</style>
