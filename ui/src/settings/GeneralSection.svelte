<!-- The theme, the space that checkpoints take, web search, and the logs. -->
<script lang="ts">
  import Segments from "../parts/Segments.svelte";
  import { useApp } from "../state/context";
  import SearchSection from "./search/SearchSection.svelte";
  import StorageSection from "./StorageSection.svelte";

  const app = useApp();
  const THEMES: [string, string][] = [
    ["system", "System"],
    ["light", "Light"],
    ["dark", "Dark"],
  ];
</script>

<section class="row" aria-label="Appearance">
  <h3 class="grow">Theme</h3>
  <Segments label="Theme" options={THEMES} value={app.theme} onchange={(theme: string) => app.setTheme(theme)} />
</section>
{#if app.harness?.state === "running" && app.host.offers("_belay/storage/get")}
  <section class="stack" aria-label="Checkpoint space">
    <h3>Checkpoint space</h3>
    <StorageSection />
  </section>
{/if}
{#if app.harness?.state === "running" && app.host.offers("_belay/search/get")}
  <section class="stack" aria-label="Web search">
    <h3>Web search</h3>
    <SearchSection />
  </section>
{/if}
<section class="row" aria-label="About">
  <div class="grow">
    <h3>Belay {app.settings?.version}</h3>
    {#if app.settings}<p class="detail">Data is kept in {app.settings.dataFolder}</p>{/if}
  </div>
  {#if app.host.openLogs}<button class="button" onclick={() => app.host.openLogs?.()}>Open logs</button>{/if}
  {#if app.host.signOut}<button class="button" onclick={() => app.host.signOut?.()}>Sign out</button>{/if}
</section>

<style>
  section + section {
    gap: var(--s2);
    padding-top: var(--s4);
    border-top: var(--border);
  }
</style>
