<!-- A server that was found on this computer, one click from being used. -->
<script lang="ts">
  import type { Server } from "../../protocol/generated";
  import { useApp } from "../../state/context";
  import type { Setup } from "./setup.svelte";

  const { setup, server }: { setup: Setup; server: Server } = $props();
  const app = useApp();
  const connected = $derived(app.settings?.connections.some((it) => it.baseUrl === server.baseUrl && it.models.length));
  let model = $derived(server.models[0]?.id);
</script>

<section class="card stack" aria-label={server.label}>
  <div class="row">
    <h3 class="figure">{server.label}</h3>
    <span class="detail grow clip">{server.baseUrl}</span>
    <span class="pill tone-good">Found on this computer</span>
  </div>
  {#if connected}
    <p class="soft">It is already among your connections.</p>
  {:else if model}
    <div class="row">
      <select class="field" aria-label="Model on {server.label}" bind:value={model}>
        {#each server.models as { id }, index (index)}<option>{id}</option>{/each}
      </select>
      <button
        class="button large primary"
        disabled={setup.task.busy}
        onclick={() => model && setup.useLocal(server, model)}
      >
        Use this model
      </button>
    </div>
  {:else}
    <p class="soft">It offers no model yet. Load one there first.</p>
  {/if}
</section>

<style>
  section {
    padding: var(--s4);
  }
</style>
