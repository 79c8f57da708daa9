<!-- A saved model: its window and prices, and the way to correct them. -->
<script lang="ts">
  import type { SavedConnection, SavedModel } from "../../protocol/generated";
  import { useApp } from "../../state/context";
  import type { Task } from "../../state/task.svelte";
  import { tokens } from "../../text/format";
  import AskFirst from "../AskFirst.svelte";
  import { remove } from "./connections";
  import ModelEditor from "./ModelEditor.svelte";

  interface Props {
    saved: SavedConnection;
    model: SavedModel;
    isDefault: boolean;
    task: Task;
  }

  const { saved, model, isDefault, task }: Props = $props();
  const app = useApp();
  let editing = $state(false);
  let toggle = $state<HTMLButtonElement>();

  /** A price that was worked out from one per token has a long tail. */
  function dollars(rate: number): string {
    const rounded = Number(rate.toPrecision(4));
    return `$${Number.isInteger(rounded * 10) && !Number.isInteger(rounded) ? rounded.toFixed(2) : rounded}`;
  }

  function close(): void {
    editing = false;
    toggle?.focus();
  }
</script>

<div class="row">
  <code class="clip" title={model.id}>{model.id}</code>
  {#if isDefault}<span class="pill tone-accent">Default</span>{/if}
  <span class="grow"></span>
  {#if model.contextWindow}
    <span class="detail figure">{tokens(model.contextWindow)} window</span>
  {:else}
    <span class="pill tone-warn" title="Belay has to guess when to compact.">Window unknown</span>
  {/if}
  {#if model.price}
    <span class="detail figure" title="For a million tokens">
      {dollars(model.price.input)} in, {dollars(model.price.output)} out
    </span>
  {:else if !saved.local}
    <span class="pill" title="Its cost cannot be shown.">Price unknown</span>
  {/if}
  {#if !saved.fromEnvironment}
    <button
      class="button quiet"
      aria-label="Edit {model.id}"
      aria-expanded={editing}
      bind:this={toggle}
      onclick={() => (editing = !editing)}
    >
      Edit
    </button>
    <AskFirst
      text="Remove"
      label="Remove {model.id}"
      confirmation={saved.models.length > 1 ? "Remove it" : "Remove it and its connection"}
      disabled={task.busy}
      action={() => task.run(() => remove(app, saved, model.id))}
    />
  {/if}
</div>
{#if editing}<ModelEditor {saved} {model} ondone={close} />{/if}

<style>
  .figure {
    margin-right: var(--s2);
  }

  div {
    min-height: var(--control);
  }
</style>
