<!-- A provider, its key and then its model. -->
<script lang="ts">
  import Banner from "../parts/Banner.svelte";
  import type { Settings } from "../protocol/generated";
  import { count } from "../text/format";
  import { keyAccount, type Setup } from "./setup.svelte";

  const { setup, settings }: { setup: Setup; settings: Settings } = $props();

  const keyHint = $derived.by(() => {
    if (setup.provider?.keyInEnvironment) return `Optional: ${setup.provider.keyVariable ?? "a key"} is set`;
    if (keyAccount(settings) && settings.connection?.baseUrl === setup.baseUrl)
      return "Leave empty to use the saved key";
    return setup.provider?.keyVariable ? "Paste your key" : "Only if the server needs one";
  });

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    void (setup.server ? setup.connect() : setup.test());
  }
</script>

<form class="card" aria-label="Provider" onsubmit={submit}>
  <fieldset class="stack" disabled={setup.task.busy}>
    <h3>Connect to a provider</h3>
    <div class="pair">
      <label class="labelled">
        Provider
        <select
          class="field"
          aria-label="Provider"
          value={setup.provider?.id}
          onchange={(event) => setup.chooseProvider(event.currentTarget.value)}
        >
          {#each settings.providers as { id, label } (id)}<option value={id}>{label}</option>{/each}
        </select>
      </label>
      <label class="labelled">
        Server address
        <input
          class="field"
          aria-label="Server address"
          required
          spellcheck="false"
          placeholder="http://localhost:8080/v1"
          bind:value={setup.baseUrl}
          oninput={() => setup.edited()}
        />
      </label>
    </div>
    <label class="labelled">
      API key
      <input
        class="field"
        aria-label="API key"
        type="password"
        autocomplete="off"
        placeholder={keyHint}
        bind:value={setup.key}
        oninput={() => setup.edited()}
      />
    </label>

    {#if setup.server}
      <div class="pair model">
        <label class="labelled">
          Model
          {#if setup.server.models.length > 0}
            <select
              class="field"
              aria-label="Model"
              value={setup.model}
              onchange={(event) => setup.chooseModel(event.currentTarget.value)}
              {@attach (select: HTMLElement) => queueMicrotask(() => select.focus())}
            >
              {#each setup.server.models as { id }, index (index)}<option>{id}</option>{/each}
            </select>
          {:else}
            <input
              class="field"
              aria-label="Model"
              required
              spellcheck="false"
              placeholder="The model’s id"
              bind:value={setup.model}
            />
          {/if}
        </label>
        <label class="labelled">
          Context window
          <input
            class="field"
            aria-label="Context window"
            type="number"
            min="1"
            placeholder="In tokens, if known"
            bind:value={setup.contextWindow}
          />
        </label>
      </div>
    {/if}

    {#if setup.task.problem}<Banner message={setup.task.problem} />{/if}
    {#if setup.keychainProblem}
      <Banner
        tone="warn"
        message={`${setup.keychainProblem}\nBelay never writes a key to a file, but it can hold this one until you quit.`}
      />
    {/if}

    <div class="row">
      <p class="detail grow" role="status">
        {#if setup.task.busy}Testing…
        {:else if setup.server}It answers, and lists {count(setup.server.models.length, "model")}.
        {:else}A key is kept in your system’s keychain.{/if}
      </p>
      {#if setup.keychainProblem}
        <button class="button large">Try again</button>
        <button class="button large primary" type="button" onclick={() => setup.holdKey()}>
          Keep for this run only
        </button>
      {:else}
        <button class={["button large", { primary: setup.server ?? setup.key }]}>
          {setup.server ? "Connect" : "Test connection"}
        </button>
      {/if}
    </div>
  </fieldset>
</form>

<style>
  fieldset {
    min-width: 0;
    padding: var(--s4);
    border: 0;
  }

  .pair {
    display: grid;
    grid-template-columns: minmax(0, 2fr) minmax(0, 3fr);
    gap: var(--s3);
  }

  .model {
    grid-template-columns: minmax(0, 3fr) minmax(0, 2fr);
  }
</style>
