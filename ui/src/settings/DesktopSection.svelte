<!-- Notifications, the tray icon, rendering, and which harness the app runs. -->
<script lang="ts">
  import type { Desktop, DesktopSettings, Switch } from "../host/desktop";
  import Banner from "../parts/Banner.svelte";
  import Placeholder from "../parts/Placeholder.svelte";
  import { messageOf } from "../protocol/client";
  import { useApp } from "../state/context";
  import { Task } from "../state/task.svelte";

  const { desktop }: { desktop: Desktop } = $props();
  const app = useApp();
  const switching = new Task();

  let settings = $state.raw<DesktopSettings | null>(null);
  let problem = $state<string | null>(null);
  const health = $derived(
    { running: `Version ${app.settings?.version ?? "…"} is running`, restarting: "Starting…", failed: "Not running" }[
      app.harness?.state ?? "restarting"
    ],
  );

  async function after(change?: Promise<void>): Promise<void> {
    problem = (await change?.then(() => null, messageOf)) ?? null;
    settings = await desktop.settings();
  }

  function switchHarness(work: () => Promise<void>): void {
    void after(switching.run(work));
  }

  void after();
</script>

{#snippet option(name: Switch, label: string, detail: string, disabled = false)}
  <label class="row">
    <input
      type="checkbox"
      checked={settings?.preferences[name]}
      {disabled}
      onchange={(event) => after(desktop.prefer({ [name]: event.currentTarget.checked }))}
    />
    <span class="grow">{label} <span class="detail">{detail}</span></span>
  </label>
{/snippet}

{#if settings}
  {const { harness, notifications } = $derived(settings.preferences)}
  {const trouble = $derived(problem ?? settings.problem)}
  {#if trouble}<Banner message={trouble} />{/if}
  <section class="stack" aria-label="Notifications">
    <h3>Notifications</h3>
    {@render option(
      "notifications",
      "Tell me when a session needs me or has finished",
      "Never for the session that you are looking at.",
    )}
    {@render option("sound", "Play a sound", "One for “needs you”, another for “finished”.", !notifications)}
  </section>
  <section class="stack" aria-label="Window">
    <h3>Window</h3>
    {@render option(
      "tray",
      "Show the tray icon",
      settings.hasTray
        ? "With it, closing the window keeps Belay working. Without it, closing quits."
        : "This desktop shows no tray, so closing the window quits.",
    )}
    {#if settings.hasSafeRendering}
      {@render option(
        "safeRendering",
        "Safe rendering",
        "From the next start, draw without the graphics card. Belay turns this on if its window stays blank.",
      )}
    {/if}
  </section>
  <section class="stack" aria-label="Agent program">
    <h3>Agent program</h3>
    <p class="detail">
      The agent is the program <code>belay</code>, and can be upgraded without the app. Features that it lacks are
      hidden.
    </p>
    <div class="card row">
      <div class="grow">
        <p>
          {#if harness}<code>{harness}</code>{:else}The one bundled with the app{/if}
        </p>
        <p class="detail" role="status">{health}</p>
      </div>
      {#if harness}
        <button class="button" onclick={() => switchHarness(() => desktop.useBundledHarness())}>
          Use the bundled one
        </button>
      {/if}
      <button class="button" onclick={() => switchHarness(() => desktop.chooseHarness())}>Choose…</button>
      <button class="button" onclick={() => app.host.restartHarness()}>Restart</button>
    </div>
    {#if switching.problem}
      <Banner message={switching.problem} />
    {:else if app.harness?.state === "failed" && app.harness.cause}
      <Banner message={app.harness.cause} />
    {/if}
  </section>
{:else}
  <Placeholder state="waiting" message="Reading the settings…" />
{/if}

<style>
  section {
    gap: var(--s2);
  }

  section + section {
    padding-top: var(--s4);
    border-top: var(--border);
  }

  label {
    align-items: start;
  }

  input {
    margin-top: var(--s0);
  }

  label .detail {
    display: block;
  }

  .card {
    flex-wrap: wrap;
    padding: var(--s3);
  }

  .card .grow {
    flex-basis: 14em;
  }
</style>
