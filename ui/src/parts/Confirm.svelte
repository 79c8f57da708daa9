<!-- A dialog that asks before one action, and stays to show why if that fails. -->
<script lang="ts">
  import { tick, type Snippet } from "svelte";
  import { useApp } from "../state/context";
  import { Task } from "../state/task.svelte";
  import Banner from "./Banner.svelte";
  import Dialog from "./Dialog.svelte";
  import { submits } from "./form";

  interface Props {
    title: string;
    summary?: string;
    label: string;
    danger?: boolean;
    /** Whether the action can be taken yet. */
    ready?: boolean;
    action: () => Promise<void>;
    /** The first field in it gets the focus, and Enter there confirms. */
    children?: Snippet;
  }

  const { title, summary, label, danger = false, ready = true, action, children }: Props = $props();
  const app = useApp();
  const task = new Task();

  async function confirm(): Promise<void> {
    if (!ready || task.busy) return;
    await task.run(action);
    if (task.problem === null) app.dialog = null;
  }

  const submit = submits(confirm);

  function focusField(form: HTMLElement): void {
    // After the dialog has opened and taken the focus itself.
    void tick().then(() => {
      form.querySelector("input")?.focus();
      form.querySelector("input")?.select();
    });
  }
</script>

<Dialog {title} {summary} locked={task.busy}>
  {#if children}<form class="stack" onsubmit={submit} {@attach focusField}>{@render children()}</form>{/if}
  {#if task.problem}<Banner message={task.problem} />{/if}
  {#snippet footer()}
    {#if task.busy}<span class="spinner" role="img" aria-label="Working"></span>{/if}
    <button class="button large" disabled={task.busy} onclick={() => (app.dialog = null)}>Cancel</button>
    <button class="button large {danger ? 'danger' : 'primary'}" disabled={task.busy || !ready} onclick={confirm}>
      {label}
    </button>
  {/snippet}
</Dialog>

<style>
  form:not(:has(:global(*))) {
    display: none;
  }
</style>
