<!-- Keeps the list of background jobs fresh, and names the running ones while the side panel is closed. -->
<script lang="ts">
  import Banner from "../parts/Banner.svelte";
  import type { Session } from "../state/session.svelte";
  import { JOBS_POLL } from "../styles/timings";

  let { session, panel = $bindable() }: { session: Session; panel: boolean } = $props();
  const running = $derived(session.effects.jobs.filter((job) => job.running));

  $effect(() => {
    if (session.link === "open" && session.effects.jobsStale) void session.effects.refreshJobs();
  });

  // Nothing announces that one has ended.
  $effect(() => {
    if (running.length === 0) return;
    const timer = setTimeout(() => (session.effects.jobsStale = true), JOBS_POLL);
    return () => clearTimeout(timer);
  });
</script>

{#if running.length > 0 && !panel}
  <Banner tone="plain" icon="terminal" message="In the background: {running.map((job) => job.command).join(', ')}">
    <button class="button" onclick={() => (panel = true)}>Show</button>
  </Banner>
{/if}
