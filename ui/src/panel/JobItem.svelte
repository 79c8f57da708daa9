<!-- A background command. It opens to show the end of its output, as it comes. -->
<script lang="ts">
  import Icon from "../parts/Icon.svelte";
  import { messageOf } from "../protocol/client";
  import type { Job } from "../protocol/generated";
  import type { Effects } from "../state/effects.svelte";
  import { Task } from "../state/task.svelte";
  import { terminalText } from "../text/terminal";
  import Visible from "../text/Visible.svelte";

  const { effects, job }: { effects: Effects; job: Job } = $props();
  const stopping = new Task();
  let open = $state(false);
  let output = $state("");

  // Each new list brings a new `job`, so this follows the polling.
  $effect(() => {
    if (!open) return;
    effects.jobOutput(job.id).then(
      (text) => (output = terminalText(text)),
      (error: unknown) => (output = messageOf(error)),
    );
  });
</script>

<li>
  <div class="row">
    <button class="name row grow" aria-expanded={open} title={job.command} onclick={() => (open = !open)}>
      <span class="chevron"><Icon name="chevron" size={10} /></span>
      <code class={["clip", { soft: !job.running }]}><Visible text={job.command} /></code>
    </button>
    {#if job.running}
      <button
        class="button"
        aria-label="Stop job {job.id}"
        disabled={stopping.busy}
        onclick={() => stopping.run(() => effects.stopJob(job.id))}
      >
        <Icon name="stop" size={12} />Stop
      </button>
    {:else}
      <span class="detail">ended</span>
    {/if}
  </div>
  {#if stopping.problem}<p class="detail" role="alert">{stopping.problem}</p>{/if}
  {#if open}
    <!-- svelte-ignore a11y_no_noninteractive_tabindex (a region that scrolls must be reachable by keyboard) -->
    <div class="output card" role="region" aria-label="Output of job {job.id}" tabindex="0">
      <pre class="soft">{output}</pre>
    </div>
  {/if}
</li>

<style>
  .name {
    gap: var(--s1);
    height: var(--control-large);
    border-radius: var(--radius-small);
  }

  .chevron {
    color: var(--text-faint);
  }

  [aria-expanded="true"] .chevron {
    rotate: 90deg;
  }

  /* Reversed, the browser itself keeps the end in view. */
  .output {
    display: flex;
    flex-direction: column-reverse;
    max-height: calc(var(--pane) * 0.75);
    margin: var(--s1) 0;
    padding: var(--s1) var(--s2);
    overflow: auto;
    background: var(--tint);
  }
</style>
