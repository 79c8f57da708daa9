<!-- A provider, its key and then its model. For a saved connection, only how it is reached. -->
<script lang="ts">
  import Banner from "../../parts/Banner.svelte";
  import { submits } from "../../parts/form";
  import { useApp } from "../../state/context";
  import { count } from "../../text/format";
  import { reveal } from "../focus";
  import { keyUsers } from "./connections";
  import ModelFields from "./ModelFields.svelte";
  import type { Setup } from "./setup.svelte";

  const { setup }: { setup: Setup } = $props();
  const app = useApp();

  let more = $derived(setup.saved !== null);
  const chosen = $derived(setup.saved !== null || setup.server !== null || setup.naming);
  const answered = $derived(setup.server !== null || !!setup.task.problem);
  const sharing = $derived(keyUsers(app.settings, setup.baseUrl));
  const others = $derived(sharing.map(({ name }) => name).filter((name) => name !== setup.saved?.name));
  const keyHint = $derived.by(() => {
    if (setup.provider?.keyInEnvironment) return `Optional: ${setup.provider.keyVariable ?? "a key"} is set`;
    if (sharing.length > 0) return "Leave empty to use the saved key";
    const hosted = setup.provider?.exampleUrl.startsWith("https:");
    return hosted ? "Paste your key" : "Only if the server needs one";
  });

  const submit = submits(() => (chosen ? setup.connect() : setup.test()));
</script>

<form class="card" aria-label="Provider" onsubmit={submit}>
  <fieldset class="stack" disabled={setup.task.busy} {@attach answered && reveal}>
    {#if setup.saved}
      <div class="row">
        <h3>{setup.provider?.label}</h3>
        <span class="detail clip">{setup.baseUrl}</span>
      </div>
    {:else}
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
            {#each app.settings?.providers ?? [] as { id, label } (id)}<option value={id}>{label}</option>{/each}
          </select>
        </label>
        <label class="labelled">
          Server address
          <input
            class="field"
            aria-label="Server address"
            required
            spellcheck="false"
            placeholder={setup.provider?.exampleUrl}
            bind:value={setup.baseUrl}
            oninput={() => setup.edited()}
          />
        </label>
      </div>
    {/if}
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
    {#if setup.key && others.length > 0}
      <Banner tone="warn" message="A server has one key, so this one also replaces that of {others.join(', ')}." />
    {/if}
    {#if more}
      {#await import("./MoreOptions.svelte") then { default: MoreOptions }}<MoreOptions {setup} />{/await}
    {/if}
    {#if chosen && !setup.saved}<ModelFields {setup} />{/if}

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
        {#if !more}
          <button class="button large quiet" type="button" onclick={() => (more = true)}>More options</button>
        {/if}
        <button class={["button large", { primary: chosen || setup.key }]}>
          {setup.saved ? "Test and save" : chosen ? "Connect" : "Test connection"}
        </button>
      {/if}
    </div>
    {#if setup.task.problem && !chosen}
      <p class="detail">
        Does this server not list its models?
        <button class="link" type="button" onclick={() => setup.nameModel()}>Type a model’s id</button>
      </p>
    {/if}
  </fieldset>
</form>

<style>
  form {
    flex: none;
  }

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
</style>
