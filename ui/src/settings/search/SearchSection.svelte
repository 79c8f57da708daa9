<!-- The service that the agent searches the web with, and its address or key. -->
<script lang="ts">
  import Banner from "../../parts/Banner.svelte";
  import { submits } from "../../parts/form";
  import { useApp } from "../../state/context";
  import { SearchForm } from "./form.svelte";

  const form = new SearchForm(useApp().host);
  void form.load();

  const submit = submits(() => form.save());
</script>

{#if form.saved?.overriddenBy}
  <p class="detail">{form.offer?.label ?? "The service"} is set by {form.saved.overriddenBy} in the environment.</p>
{:else if form.saved}
  <form class="stack" onsubmit={submit}>
    <div class="row">
      <select
        class="field"
        aria-label="Search service"
        value={form.service}
        onchange={(event) => form.choose(event.currentTarget.value)}
      >
        <option value="">None</option>
        {#each form.saved.services as { id, label } (id)}<option value={id}>{label}</option>{/each}
      </select>
      {#if form.offer?.keyAccount}
        <input
          class="field grow"
          aria-label="Search key"
          type="password"
          autocomplete="off"
          required={!form.isSavedService}
          placeholder={form.isSavedService ? "Paste a key to replace the saved one" : "Paste your key"}
          bind:value={form.key}
        />
      {:else if form.offer}
        <input
          class="field grow"
          aria-label="Search address"
          required
          spellcheck="false"
          placeholder="http://localhost:8080"
          bind:value={form.url}
        />
      {/if}
      {#if form.changed}<button class="button large primary" disabled={form.task.busy}>Save</button>{/if}
    </div>
    <p class="detail" role="status">
      {#if form.changed}Not saved yet.
      {:else if form.offer}The agent’s searches go to {form.offer.label}.
      {:else}The agent can read a page by its address, but cannot search.{/if}
    </p>
  </form>
{/if}
{#if form.keychainProblem}
  <Banner tone="warn" message={form.keychainProblem}>
    <button class="button" onclick={() => form.save(true)}>Keep for this run only</button>
  </Banner>
{/if}
{#if form.task.problem ?? form.saved?.problem}<Banner message={form.task.problem ?? form.saved?.problem ?? ""} />{/if}

<style>
  form {
    gap: var(--s2);
  }

  select {
    flex: none;
    width: auto;
  }
</style>
