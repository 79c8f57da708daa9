<!-- The connections and the default model, or the form that adds or changes a connection. -->
<script lang="ts">
  import Banner from "../../parts/Banner.svelte";
  import Icon from "../../parts/Icon.svelte";
  import type { SavedConnection, Settings } from "../../protocol/generated";
  import { useApp } from "../../state/context";
  import { Task } from "../../state/task.svelte";
  import { takeFocus } from "../focus";
  import Connect from "./Connect.svelte";
  import ConnectionCard from "./ConnectionCard.svelte";
  import DefaultModel from "./DefaultModel.svelte";
  import ProviderForm from "./ProviderForm.svelte";
  import { Setup } from "./setup.svelte";

  const { settings }: { settings: Settings } = $props();
  const app = useApp();
  /** Here and not in a card, because a removal can fail after its card has gone. */
  const task = new Task();
  let form = $state.raw<Setup | "new" | null>(null);

  function open(saved: SavedConnection | null): void {
    task.problem = null;
    form = saved ? new Setup(app, saved, close) : "new";
  }

  function close(): void {
    form = null;
  }
</script>

{#if settings.problem}<Banner message={settings.problem} />{/if}
{#if settings.overriddenBy.length > 0}
  <Banner tone="plain" message="The environment overrides what is saved here: {settings.overriddenBy.join(', ')}." />
{/if}
{#if task.problem}
  <div class="failure"><Banner message={task.problem} ondismiss={() => (task.problem = null)} /></div>
{/if}

{#if form}
  <div class="row">
    <h3 class="grow clip" tabindex="-1" {@attach takeFocus}>
      {form === "new" ? "Add a connection" : `Edit ${form.saved?.name ?? ""}`}
    </h3>
    <button class="button" onclick={close}>Cancel</button>
  </div>
  {#if form === "new"}<Connect ondone={close} />{:else}<ProviderForm setup={form} />{/if}
{:else if settings.connections.length === 0}
  <p class="soft">No model is connected yet.</p>
  <Connect />
{:else}
  {#if settings.connection}<DefaultModel {settings} {task} />{/if}
  <div class="row">
    <h3 class="grow">Connections</h3>
    <button class="button" onclick={() => open(null)}><Icon name="plus" size={12} />Add a connection</button>
  </div>
  {#each settings.connections as saved (`${String(saved.fromEnvironment)} ${saved.name}`)}
    <ConnectionCard {settings} {saved} {task} onedit={() => open(saved)} />
  {/each}
{/if}

<style>
  .failure {
    position: sticky;
    top: 0;
    z-index: 1;
  }
</style>
