<!-- A model from the server's list or typed by its id, and its window. -->
<script lang="ts">
  import { takeFocus } from "../focus";
  import type { Setup } from "./setup.svelte";
  import WindowField from "./WindowField.svelte";

  const { setup }: { setup: Setup } = $props();
</script>

<div>
  <label class="labelled">
    Model
    {#if setup.naming}
      <input
        class="field"
        aria-label="Model"
        required
        spellcheck="false"
        placeholder="The model’s id"
        bind:value={setup.model}
        {@attach takeFocus}
      />
    {:else}
      <select
        class="field"
        aria-label="Model"
        value={setup.model}
        onchange={({ currentTarget: { value } }) => (value ? setup.chooseModel(value) : setup.nameModel())}
        {@attach takeFocus}
      >
        {#each setup.server?.models ?? [] as { id }, index (index)}<option value={id}>{id}</option>{/each}
        <option value="">Another model…</option>
      </select>
    {/if}
  </label>
  <WindowField bind:value={setup.contextWindow} />
</div>

<style>
  div {
    display: grid;
    grid-template-columns: minmax(0, 3fr) minmax(0, 2fr);
    gap: var(--s3);
  }
</style>
