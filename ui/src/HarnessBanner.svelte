<!-- Says that the harness has stopped, and offers the ways back. -->
<script lang="ts">
  import Banner from "./parts/Banner.svelte";
  import { messageOf } from "./protocol/client";
  import { useApp } from "./state/context";

  const app = useApp();
  const { desktop } = app.host;

  function useBundled(): void {
    desktop?.useBundledHarness().catch((error: unknown) => (app.problem = messageOf(error)));
  }
</script>

{#snippet logs()}
  <button class="button" onclick={() => app.host.openLogs?.()}>Open logs</button>
{/snippet}

{#if app.harness?.state === "failed"}
  <Banner message={`The agent stopped and could not be started again.\n${app.harness.cause ?? ""}`}>
    {@render logs()}
    <button class="button" onclick={() => app.host.restartHarness()}>Start it again</button>
    {#await desktop?.settings() then settings}
      {#if settings?.preferences.harness}
        <button class="button" onclick={useBundled}>Use the bundled agent</button>
      {/if}
    {/await}
  </Banner>
{:else if app.harness?.state === "restarting" && app.harness.cause}
  <Banner tone="warn" message={`The agent stopped unexpectedly and is restarting.\n${app.harness.cause}`} />
{:else if app.crash}
  <Banner
    tone="warn"
    message={`The agent stopped unexpectedly and was restarted.\n${app.crash}`}
    ondismiss={() => (app.crash = null)}
  >
    {@render logs()}
  </Banner>
{/if}
