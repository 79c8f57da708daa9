<!-- Points the sessions of a project that was renamed or moved at its new place. -->
<script lang="ts">
  import { onMount } from "svelte";
  import Confirm from "../parts/Confirm.svelte";
  import { call } from "../protocol/client";
  import { useApp } from "../state/context";
  import { Task } from "../state/task.svelte";
  import { baseName } from "../text/format";

  const { project }: { project: string } = $props();
  const app = useApp();
  const looking = new Task();
  let to = $state("");
  let found = $state<string | null>(null);

  onMount(() => {
    void looking.run(async () => {
      found = (await call(app.host, "_belay/project/find", { folder: project })).folder;
      to ||= found ?? "";
    });
  });

  async function browse(): Promise<void> {
    to = (await app.host.pickFolder(`Where is ${baseName(project)} now?`)) ?? to;
  }

  async function move(): Promise<void> {
    const shown = app.current;
    const opened = [...app.sessions.values()].filter(
      ({ id, busy }) => !busy && app.library.get(id)?.project === project,
    );
    await call(app.host, "_belay/project/move", { from: project, to: to.trim() });
    for (const session of opened) session.disconnect();
    if (shown) app.open(shown.id);
  }
</script>

<Confirm
  title="Locate {baseName(project)}"
  summary="It is no longer at {project}. Its sessions, checkpoints, rules and your trust in it will follow it."
  label="Use this folder"
  ready={to.trim() !== ""}
  action={move}
>
  <div class="place row">
    <label class="labelled grow">New place<input class="field" spellcheck="false" bind:value={to} /></label>
    <button class="button large" type="button" onclick={() => looking.run(browse)}>Browse…</button>
  </div>
  <p class="detail" role="status">
    {looking.problem ??
      (found === to ? "This is the same folder, under a new name." : "Choose the folder that now holds the project.")}
  </p>
</Confirm>

<style>
  .place {
    align-items: flex-end;
  }
</style>
