<!-- Keeps the list of background jobs fresh, and names the running ones while the side panel does not. -->
<script lang="ts">
  import Banner from "../parts/Banner.svelte";
  import { useApp } from "../state/context";
  import type { Session } from "../state/session.svelte";
  import { JOBS_POLL } from "../styles/timings";

  let { session, panel = $bindable() }: { session: Session; panel: boolean } = $props();
  const app = useApp();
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

  function show(): void {
    panel = true;
    app.panelTab = "session";
  }
</script>

{#if running.length > 0 && !(panel && app.panelTab === "session")}
  <Banner tone="plain" icon="terminal" message="In the background: {running.map((job) => job.command).join(', ')}">
    <button class="button" onclick={show}>Show</button>
  </Banner>
{/if}
