<script lang="ts">
  import Dialog from "../parts/Dialog.svelte";
  import Segments from "../parts/Segments.svelte";
  import { useApp } from "../state/context";
  import ModelSection from "./ModelSection.svelte";
  import StorageSection from "./StorageSection.svelte";

  const app = useApp();
  const THEMES: [string, string][] = [
    ["system", "System"],
    ["light", "Light"],
    ["dark", "Dark"],
  ];
</script>

<Dialog size="medium" title="Settings">
  {#if app.settings && app.harness?.state === "running"}
    <section class="stack" aria-label="Model connection">
      <h3>Model</h3>
      <ModelSection settings={app.settings} />
    </section>
    <section class="stack" aria-label="Checkpoint space">
      <h3>Checkpoint space</h3>
      <StorageSection />
    </section>
  {:else}
    <section class="soft">The model and checkpoint space can be set once the agent is running.</section>
  {/if}
  <section class="row" aria-label="Appearance">
    <h3 class="grow">Theme</h3>
    <Segments label="Theme" options={THEMES} value={app.theme} onchange={(theme: string) => app.setTheme(theme)} />
  </section>
  <section class="row" aria-label="About">
    <div class="grow">
      <h3>Belay {app.settings?.version}</h3>
      {#if app.settings}<p class="detail">Data is kept in {app.settings.dataFolder}</p>{/if}
    </div>
    <button class="button" onclick={() => app.host.openLogs()}>Open logs</button>
  </section>
</Dialog>

<style>
  section {
    gap: var(--s2);
    margin-bottom: var(--s1);
    padding-top: var(--s4);
    border-top: var(--border);
    overflow-wrap: anywhere;
  }
</style>
