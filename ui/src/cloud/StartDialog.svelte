<!-- Starts a session in a fresh clone on a host. What was typed outlasts the dialog and any failure. -->
<script lang="ts">
  import { untrack } from "svelte";
  import Banner from "../parts/Banner.svelte";
  import Dialog from "../parts/Dialog.svelte";
  import { submits } from "../parts/form";
  import { call } from "../protocol/client";
  import { useApp } from "../state/context";
  import { recall, remember } from "../state/saved";
  import { Task } from "../state/task.svelte";

  const props: { host?: string } = $props();
  const app = useApp();
  const task = new Task();
  const form = $props.id();
  const opened = app.dialog;
  const names = $derived([...(app.hosts.serving ? [""] : []), ...app.hosts.all.map(({ name }) => name)]);

  let host = $state(untrack(() => props.host ?? names[0] ?? ""));
  let url = $state(recall("cloud.url"));
  let base = $state("");
  let prompt = $state(recall("cloud.prompt"));
  let setup = $state(untrack(() => recall(setupKey())));
  let deliver = $state(true);

  function setupKey(): `cloud.${string}` {
    return `cloud.setup ${url.trim()}`;
  }

  async function start(): Promise<void> {
    remember("cloud.url", url.trim());
    remember(setupKey(), setup);
    const made = await call(app.host, "_belay/cloud/start", {
      host: host || null,
      url,
      base,
      setup,
      prompt,
      hold: !deliver,
    });
    if (recall("cloud.prompt") === prompt) remember("cloud.prompt", "");
    void app.hosts.refresh();
    if (app.dialog !== opened) return;
    app.dialog = null;
    app.adopt(made);
  }

  const submit = submits(async () => {
    await task.run(start);
    if (app.dialog !== opened && task.problem) app.problem = task.problem;
  });
</script>

<Dialog
  title="New cloud session"
  summary="The host clones the repository and works in its sandbox, whether or not you stay."
  size="medium"
>
  <form id={form} onsubmit={submit}>
    <fieldset class="stack" disabled={task.busy}>
      <div class="row">
        <label class="labelled grow">
          Host
          <select class="field" aria-label="Host" bind:value={host}>
            {#each names as name (name)}<option value={name}>{name || "This host"}</option>{/each}
          </select>
        </label>
        <button class="button large" type="button" onclick={() => (app.dialog = { kind: "addHost" })}>
          Add a host…
        </button>
      </div>
      <div class="row">
        <label class="labelled grow">
          Repository
          <input
            class="field"
            aria-label="Repository"
            placeholder="https://github.com/owner/name"
            required
            spellcheck="false"
            autocapitalize="off"
            bind:value={url}
            onchange={() => (setup = recall(setupKey()) || setup)}
          />
        </label>
        <label class="labelled base">
          From branch
          <input
            class="field"
            aria-label="From branch"
            placeholder="Default"
            spellcheck="false"
            autocapitalize="off"
            bind:value={base}
          />
        </label>
      </div>
      <label class="labelled">
        Task
        <textarea
          class="field"
          aria-label="Task"
          rows="4"
          placeholder="What should the agent do?"
          bind:value={prompt}
          oninput={(event) => remember("cloud.prompt", event.currentTarget.value)}></textarea>
      </label>
      <label class="labelled">
        Set-up command
        <textarea
          class="field command"
          aria-label="Set-up command"
          rows="2"
          placeholder="Optional, such as npm ci"
          spellcheck="false"
          autocapitalize="off"
          bind:value={setup}></textarea>
        <span class="detail">
          It runs once, with network and without the host’s credentials. The agent has no network.
        </span>
      </label>
      <label class="row check">
        <input type="checkbox" bind:checked={deliver} />Push a branch and open a pull request when the agent finishes
      </label>
    </fieldset>
  </form>
  {#if task.problem}<Banner message={task.problem} />{/if}
  {#snippet footer()}
    {#if task.busy}<p class="row detail grow" role="status"><span class="spinner"></span>Cloning…</p>{/if}
    <button class="button large" onclick={() => (app.dialog = null)}>{task.busy ? "Hide" : "Cancel"}</button>
    <button class="button large primary" {form} disabled={task.busy}>Start</button>
  {/snippet}
</Dialog>

<style>
  fieldset {
    min-width: 0;
    margin: 0;
    padding: 0;
    border: 0;
  }

  .row:not(.check, p) {
    align-items: end;
  }

  .base {
    width: 30%;
  }

  .command {
    font-family: var(--mono);
  }

  .labelled .detail {
    font-weight: 400;
  }
</style>
