<!-- A model's window and prices. Only what was changed is saved, so the rest keeps following the server. -->
<script lang="ts">
  import { untrack } from "svelte";
  import Banner from "../../parts/Banner.svelte";
  import { submits } from "../../parts/form";
  import type { Price, SavedConnection, SavedModel } from "../../protocol/generated";
  import { useApp } from "../../state/context";
  import { Task } from "../../state/task.svelte";
  import { reveal } from "../focus";
  import { amend } from "./connections";
  import WindowField from "./WindowField.svelte";

  const { saved, model, ondone }: { saved: SavedConnection; model: SavedModel; ondone: () => void } = $props();
  const app = useApp();
  const task = new Task();
  const RATES: [keyof Price, string][] = [
    ["input", "Input price"],
    ["output", "Output price"],
    ["cacheRead", "Cache read"],
    ["cacheWrite", "Cache write"],
  ];

  const before = untrack(() => model);
  let contextWindow = $state(before.contextWindow);
  const rates = $state<Record<keyof Price, number | null>>({
    ...(before.price ?? { input: null, output: null, cacheRead: null, cacheWrite: null }),
  });
  const repriced = $derived(RATES.some(([rate]) => rates[rate] !== (before.price?.[rate] ?? null)));

  function price(): Price {
    const { input, output } = rates;
    if (input === null || output === null) throw new Error("Give an input and an output price. A free model’s are 0.");
    return { ...rates, input, output };
  }

  const submit = submits(() =>
    task.run(async () => {
      await amend(app, saved, {
        model: model.id,
        contextWindow: contextWindow === before.contextWindow ? null : (contextWindow ?? 0),
        price: repriced ? price() : undefined,
      });
      ondone();
    }),
  );
</script>

<form class="stack" aria-label="Window and prices" onsubmit={submit} {@attach reveal}>
  <div class="fields">
    <WindowField bind:value={contextWindow} />
    {#each RATES as [rate, label] (rate)}
      <label class="labelled">
        {label}
        <input class="field" aria-label={label} type="number" min="0" step="any" bind:value={rates[rate]} />
      </label>
    {/each}
  </div>
  {#if task.problem}<Banner message={task.problem} />{/if}
  <div class="row">
    <p class="detail grow">Prices are US dollars for a million tokens. An empty window is left to the server.</p>
    <button class="button" type="button" onclick={ondone}>Cancel</button>
    <button class="button primary" disabled={task.busy}>Save</button>
  </div>
</form>

<style>
  form {
    padding: var(--s2) var(--s2) var(--s2) 0;
  }

  .fields {
    display: grid;
    grid-template-columns: minmax(0, 3fr) repeat(4, minmax(0, 2fr));
    gap: var(--s2);
  }
</style>
