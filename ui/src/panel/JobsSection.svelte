<!-- The commands that a session left in the background, the newest first. -->
<script lang="ts">
  import type { Effects } from "../state/effects.svelte";
  import JobItem from "./JobItem.svelte";

  const { effects }: { effects: Effects } = $props();
  const jobs = $derived(effects.jobs.toSorted((a, b) => b.id - a.id));
  const running = $derived(jobs.filter((job) => job.running).length);
</script>

<section aria-label="Background jobs">
  <div class="row">
    <h3 class="grow">Background jobs</h3>
    {#if running > 0}<span class="pill tone-good">{running} running</span>{/if}
  </div>
  <ul class="plain">
    {#each jobs as job (job.id)}<JobItem {effects} {job} />{/each}
  </ul>
</section>
