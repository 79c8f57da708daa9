<!-- The space that checkpoints take, its cap, and the way to free it. -->
<script lang="ts">
  import Banner from "../parts/Banner.svelte";
  import { call } from "../protocol/client";
  import type { Storage } from "../protocol/generated";
  import { useApp } from "../state/context";
  import { Task } from "../state/task.svelte";
  import { bytes, GIGABYTE } from "../text/format";

  const app = useApp();
  const task = new Task();
  const CAPS = [1, 2, 5, 10, 20, 50, 100].map((gigabytes) => gigabytes * GIGABYTE);

  let storage = $state.raw<Storage | null>(null);
  /** A step that would expire checkpoints, waiting for the user's word. */
  let asking = $state.raw<{ message: string; label: string; ask: () => Promise<Storage> } | null>(null);
  let cap = $derived(storage?.capBytes);

  async function update(ask: () => Promise<Storage>): Promise<void> {
    asking = null;
    await task.run(async () => void (storage = await ask()));
    cap = storage?.capBytes;
  }

  function setCap(capBytes: number): void {
    const ask = (): Promise<Storage> => call(app.host, "_belay/storage/cap", { capBytes });
    if (capBytes >= (storage?.usedBytes ?? 0)) void update(ask);
    else asking = { message: "The oldest checkpoints will expire to fit.", label: "Lower the cap", ask };
  }

  function clear(): void {
    const message =
      "Every session’s checkpoints will expire, so what was done so far can no longer be taken back. Files and conversations stay.";
    asking = { message, label: "Clear checkpoints", ask: () => call(app.host, "_belay/storage/clear", {}) };
  }

  function cancel(): void {
    asking = null;
    cap = storage?.capBytes;
  }

  void update(() => call(app.host, "_belay/storage/get", {}));
</script>

{#if storage}
  <div class="row">
    <div class="grow">
      <p>{bytes(storage.usedBytes)} used of {bytes(storage.capBytes)}</p>
      <p class="detail">Past the cap, the oldest checkpoints expire.</p>
    </div>
    <select
      class="field"
      aria-label="Space cap"
      disabled={task.busy}
      bind:value={cap}
      onchange={() => cap && setCap(cap)}
    >
      {#each [...new Set([...CAPS, storage.capBytes])].sort((a, b) => a - b) as value (value)}
        <option {value}>Up to {bytes(value)}</option>
      {/each}
    </select>
    <button class="button" disabled={task.busy} onclick={clear}>Clear…</button>
  </div>
{:else if task.busy}
  <p class="detail">Measuring…</p>
{/if}
{#if asking}
  {const { ask } = $derived(asking)}
  <Banner tone="warn" message={asking.message}>
    <button class="button" onclick={cancel}>Cancel</button>
    <button class="button danger" onclick={() => update(ask)}>{asking.label}</button>
  </Banner>
{/if}
{#if task.problem}<Banner message={task.problem} />{/if}

<style>
  .row {
    flex-wrap: wrap;
  }

  .grow {
    flex-basis: 16em;
  }

  select {
    width: auto;
    height: var(--control);
    font-size: var(--size-detail);
  }
</style>
