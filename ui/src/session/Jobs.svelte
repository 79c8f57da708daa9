<!-- Commands that the session left running. -->
<script lang="ts">
  import Banner from "../parts/Banner.svelte";
  import type { Session } from "../state/session.svelte";
  import { JOBS_POLL } from "../styles/timings";

  const { session }: { session: Session } = $props();
  const jobs = $derived(session.effects.jobs);

  $effect(() => {
    if (session.link === "open" && !session.busy) void session.effects.refreshJobs();
  });

  // Nothing announces that one has ended.
  $effect(() => {
    if (jobs.length === 0) return;
    const timer = setTimeout(() => void session.effects.refreshJobs(), JOBS_POLL);
    return () => clearTimeout(timer);
  });

  function stop(): void {
    session.effects.stopJobs().catch((error: unknown) => session.report(error));
  }
</script>

{#if jobs.length > 0}
  <Banner tone="plain" icon="terminal" message="Running in the background: {jobs.join(', ')}">
    <button class="button" aria-label="Stop background commands" onclick={stop}>Stop</button>
  </Banner>
{/if}
