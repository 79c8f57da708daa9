<!-- A dialog that asks before one action, and stays to show why if that fails. -->
<script lang="ts">
  import { useApp } from "../state/context";
  import { Task } from "../state/task.svelte";
  import Banner from "./Banner.svelte";
  import Dialog from "./Dialog.svelte";

  interface Props {
    title: string;
    summary: string;
    label: string;
    danger?: boolean;
    action: () => Promise<void>;
  }

  const { title, summary, label, danger = false, action }: Props = $props();
  const app = useApp();
  const task = new Task();

  async function confirm(): Promise<void> {
    await task.run(action);
    if (task.problem === null) app.dialog = null;
  }
</script>

<Dialog {title} {summary} locked={task.busy}>
  {#if task.problem}<Banner message={task.problem} />{/if}
  {#snippet footer()}
    <button class="button large" disabled={task.busy} onclick={() => (app.dialog = null)}>Cancel</button>
    <button class="button large {danger ? 'danger' : 'primary'}" disabled={task.busy} onclick={confirm}>{label}</button>
  {/snippet}
</Dialog>
