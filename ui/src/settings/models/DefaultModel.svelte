<!-- The model that sessions use unless told otherwise, and how far Auto may go. -->
<script lang="ts">
  import { call } from "../../protocol/client";
  import type { ModelPreferences, Settings } from "../../protocol/generated";
  import { useApp } from "../../state/context";
  import type { Task } from "../../state/task.svelte";

  const { settings, task }: { settings: Settings; task: Task } = $props();
  const app = useApp();

  let choice = $derived(settings.defaultChoice);
  let mayLeave = $derived(settings.autoMayLeave);
  const several = $derived(settings.connections.flatMap(({ models }) => models).length > 1);
  const fixed = $derived(settings.connections.some(({ fromEnvironment }) => fromEnvironment));
  const hint = $derived.by(() => {
    if (fixed) return "The environment has chosen it.";
    if (choice === "auto") return "Auto takes the first model below, and the next when one is down.";
    return "What a new session starts on.";
  });

  async function prefer(preferences: ModelPreferences): Promise<void> {
    await task.run(async () => void (app.settings = await call(app.host, "_belay/connection/prefer", preferences)));
    choice = settings.defaultChoice;
    mayLeave = settings.autoMayLeave;
  }
</script>

<section class="stack" aria-label="Default">
  <div class="choice row">
    <div class="grow">
      <h3>Default model</h3>
      <p class="detail">{hint}</p>
    </div>
    <select
      class="field"
      aria-label="Default model"
      disabled={fixed}
      bind:value={choice}
      onchange={() => choice && prefer({ defaultChoice: choice })}
    >
      {#if several}<option value="auto">Auto</option>{/if}
      {#each settings.connections as { name, models }, index (index)}
        {#each models as model (model.choice)}<option value={model.choice}>{model.id} · {name}</option>{/each}
      {/each}
    </select>
  </div>
  {#if several && settings.connections.some(({ local }) => local)}
    <label class="row">
      <input type="checkbox" bind:checked={mayLeave} onchange={() => prefer({ autoMayLeave: mayLeave })} />
      <span class="grow">
        Let Auto use models that are not on this computer
        <span class="detail">It may then send your prompts and code to any connection below.</span>
      </span>
    </label>
  {/if}
</section>

<style>
  section {
    padding-bottom: var(--s4);
    border-bottom: var(--border);
  }

  select {
    width: 45%;
  }

  label {
    align-items: start;
  }

  input {
    margin-top: var(--s0);
  }

  span.detail {
    display: block;
  }

  @container (width < 480px) {
    .choice {
      flex-wrap: wrap;
    }

    select {
      width: 100%;
    }
  }
</style>
