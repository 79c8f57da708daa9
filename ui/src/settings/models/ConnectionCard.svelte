<!-- One connection, with its models. -->
<script lang="ts">
  import Banner from "../../parts/Banner.svelte";
  import Icon from "../../parts/Icon.svelte";
  import { call } from "../../protocol/client";
  import type { SavedConnection, Settings } from "../../protocol/generated";
  import { useApp } from "../../state/context";
  import { Task } from "../../state/task.svelte";
  import { count } from "../../text/format";
  import AskFirst from "../AskFirst.svelte";
  import AddModel from "./AddModel.svelte";
  import { forgetKey, remove } from "./connections";
  import ModelRow from "./ModelRow.svelte";

  interface Props {
    settings: Settings;
    saved: SavedConnection;
    task: Task;
    onedit: () => void;
  }

  const { settings, saved, task, onedit }: Props = $props();
  const app = useApp();
  const testing = new Task();
  let passed = $state<string | null>(null);
  let adding = $state(false);

  const provider = $derived(settings.providers.find(({ id }) => id === saved.provider)?.label ?? saved.provider);
  const facts = $derived([
    ...(provider === saved.name ? [] : [provider]),
    saved.baseUrl,
    ...(saved.headers.length > 0 ? [count(saved.headers.length, "header")] : []),
    ...(saved.certificateFile ? ["own certificate"] : []),
  ]);

  async function test(): Promise<void> {
    const { provider, baseUrl, headers } = saved;
    const model = saved.models[0]?.id;
    passed = null;
    const certificateFile = saved.certificateFile ?? "";
    await call(app.host, "_belay/connection/test", { provider, baseUrl, model, headers, certificateFile });
    passed = `${model ?? "The server"} answers.`;
  }
</script>

<section class="card" aria-label={saved.name}>
  <header>
    <div class="row">
      <div class="name row grow">
        <h3 class="clip">{saved.name}</h3>
        {#if saved.local}<span class="pill tone-good">On this computer</span>{/if}
        {#if saved.fromEnvironment}<span class="pill">From the environment</span>{/if}
      </div>
      <button class="button quiet" aria-label="Test {saved.name}" onclick={() => testing.run(test)}>Test</button>
      {#if !saved.fromEnvironment}
        <button class="button quiet" aria-label="Edit {saved.name}" onclick={onedit}>Edit</button>
        <AskFirst
          text="Remove"
          label="Remove {saved.name}"
          confirmation={saved.ownAccounts.length > 0 ? "Remove it and its key" : "Remove it"}
          disabled={task.busy}
          action={() => task.run(() => remove(app, saved))}
        />
      {/if}
    </div>
    <p class="detail clip" title={saved.baseUrl}>{facts.join(" · ")}</p>
    <div class="outcome" role="status">
      {#if testing.busy}<p class="row detail"><span class="spinner"></span>Testing…</p>
      {:else if passed}<p class="row detail passed"><Icon name="check" />{passed}</p>{/if}
    </div>
    {#if testing.problem}<Banner message={testing.problem} ondismiss={() => (testing.problem = null)} />{/if}
  </header>
  <ul class="plain">
    {#each saved.models as model (model.id)}
      <li><ModelRow {saved} {model} {task} isDefault={model.choice === settings.defaultChoice} /></li>
    {/each}
  </ul>
  {#if adding}
    <AddModel {saved} ondone={() => (adding = false)} />
  {:else if !saved.fromEnvironment}
    <footer class="row">
      <button class="button quiet" onclick={() => (adding = true)}><Icon name="plus" size={12} />Add a model</button>
      <span class="grow"></span>
      {#if saved.usesKey}
        <AskFirst
          text="Forget key"
          confirmation="Forget this server’s key"
          disabled={task.busy}
          action={() => task.run(() => forgetKey(app, saved))}
        />
      {/if}
    </footer>
  {/if}
</section>

<style>
  section {
    flex: none;
  }

  header {
    padding: var(--s2) var(--s2) var(--s3) var(--s4);
    background: var(--tint);
  }

  header > :global(.banner),
  .outcome p {
    margin-top: var(--s2);
  }

  .name {
    flex-wrap: wrap;
    row-gap: var(--s0);
  }

  .passed {
    color: var(--good);
  }

  li,
  footer {
    padding: var(--s1) var(--s2) var(--s1) var(--s4);
    border-top: var(--border);
  }

  footer {
    padding-left: var(--s1);
  }
</style>
