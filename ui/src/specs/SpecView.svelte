<!-- One spec: its documents, what can be done next, what is amiss, and its tasks. -->
<script lang="ts">
  import Icon from "../parts/Icon.svelte";
  import Placeholder from "../parts/Placeholder.svelte";
  import type { SpecRequirement } from "../protocol/generated";
  import { useApp } from "../state/context";
  import type { Session } from "../state/session.svelte";
  import { start } from "./actions";
  import Flags from "./Flags.svelte";
  import Meter from "./Meter.svelte";
  import { specReader } from "./reading";
  import TaskTree from "./TaskTree.svelte";
  import { documentName, standing } from "./tree";
  import { watched } from "./watched.svelte";

  const { session, name, onback }: { session: Session; name: string; onback: () => void } = $props();
  const app = useApp();

  const readSpec = specReader(app.host);
  const found = watched(
    app.host,
    () => session,
    () => name,
    () => readSpec(session.id, name),
  );
  const spec = $derived(found.value);
  let optional = $state(false);
  const left = $derived(spec?.tasks.filter(({ leaf, state }) => leaf && state !== "done") ?? []);
  const idle = $derived(session.canSend && !spec?.summary.busyIn);
  const missing = $derived(spec?.summary.documents.find(({ path }) => path === null));
  const begun = $derived(left.some(({ state }) => state === "unfinished" || state === "failed"));

  function run(tasks: string[]): void {
    void start(app, session, { kind: "run", name, tasks, optional });
  }

  function read(file: string, line?: number): void {
    app.dialog = { kind: "spec", session, name, file, line };
  }

  function readRequirement({ line }: SpecRequirement): void {
    read(spec?.summary.documents.some(({ file }) => file === "bugfix.md") ? "bugfix.md" : "requirements.md", line);
  }
</script>

<div class="head">
  <div class="title row">
    <button class="back button quiet square" aria-label="All specs" title="All specs" onclick={onback}>
      <Icon name="chevron" size={12} />
    </button>
    <h2 class="grow clip" title={name}>{name}</h2>
    {#if spec}<span class="detail figure" role="status">{standing(spec.summary)}</span>{/if}
  </div>
  {#if spec}
    {const { summary } = $derived(spec)}
    <Meter done={summary.done} total={summary.total} />
    <div class="documents row" role="group" aria-label="Documents">
      {#each summary.documents as { file, path } (file)}
        <button class={path ? "link" : "detail"} onclick={() => read(file)}>{documentName(file)}</button>
      {/each}
    </div>
    <div class="next row">
      {#if summary.busyIn === session.id}
        <button class="button" onclick={() => session.cancel()}><Icon name="stop" size={12} />Stop</button>
      {:else if summary.busyIn}
        <button class="button" onclick={() => summary.busyIn && app.open(summary.busyIn)}>
          <span class="spinner"></span>Working in another session
        </button>
      {:else if left.length > 0}
        <button
          class="button primary"
          disabled={!idle || (!optional && left.every((task) => task.optional))}
          onclick={() => run([])}
        >
          <Icon name="play" size={12} />{begun ? "Resume all" : "Run all"}
        </button>
        {#if left.some((task) => task.optional)}
          <label class="row detail"><input type="checkbox" bind:checked={optional} />With optional tasks</label>
        {/if}
      {:else if missing && spec.tasks.length === 0}
        <button
          class="button primary"
          disabled={!idle}
          onclick={() => start(app, session, { kind: "write", name, document: missing.file, feedback: null })}
        >
          Write {missing.file}
        </button>
      {/if}
    </div>
    <Flags {spec} onread={readRequirement} />
  {/if}
</div>

{#if found.problem}
  <Placeholder state="failed" message={found.problem}>
    <button class="button" onclick={() => found.retry()}>Try again</button>
  </Placeholder>
{:else if !spec}
  <Placeholder state="waiting" message="Reading the spec…" />
{:else if spec.tasks.length > 0}
  <TaskTree {spec} {idle} onrun={run} onread={readRequirement} />
{/if}

<style>
  .head {
    display: flex;
    flex: none;
    flex-direction: column;
    gap: var(--s2);
    padding: var(--s2) var(--s4) var(--s3);
    border-bottom: var(--border);
  }

  .title {
    gap: var(--s1);
  }

  .back {
    margin-left: calc(-1 * var(--s2));
    scale: -1 1;
  }

  .documents {
    gap: var(--s3);
  }

  .documents button {
    min-height: var(--s6);
    font-size: var(--size-control);
  }

  .next {
    flex-wrap: wrap;
  }

  .next:not(:has(*)) {
    display: none;
  }
</style>
