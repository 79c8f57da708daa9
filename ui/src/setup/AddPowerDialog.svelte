<!-- Installs a Power, after showing what it would run. -->
<script lang="ts">
  import Banner from "../parts/Banner.svelte";
  import Dialog from "../parts/Dialog.svelte";
  import { submits } from "../parts/form";
  import { call } from "../protocol/client";
  import type { PowerPreview } from "../protocol/generated";
  import { useApp } from "../state/context";
  import type { Session } from "../state/session.svelte";
  import { Task } from "../state/task.svelte";
  import Visible from "../text/Visible.svelte";
  import Runs from "./Runs.svelte";

  const { session }: { session: Session } = $props();
  const app = useApp();
  const task = new Task();

  let source = $state("");
  let fetched = $state.raw<{ source: string; power: PowerPreview }>();
  const power = $derived(fetched?.source === source.trim() ? fetched.power : undefined);

  async function look(): Promise<void> {
    const asked = source.trim();
    const found = await call(app.host, "_belay/powers/preview", { sessionId: session.id, source: asked });
    fetched = { source: asked, power: found };
  }

  async function pick(): Promise<void> {
    const folder = await app.host.pickFolder("Choose a Power’s folder");
    if (folder === null) return;
    source = folder;
    await look();
  }

  async function install({ previewId }: PowerPreview): Promise<void> {
    session.setup.adopt(await call(app.host, "_belay/powers/install", { sessionId: session.id, previewId }));
    app.dialog = null;
  }

  const submit = submits(() => task.run(look));
</script>

<Dialog
  title="Install a Power"
  summary="It is installed for every project. You see what it would run first."
  size="medium"
  locked={task.busy && power !== undefined}
>
  <form class="row" onsubmit={submit}>
    <input
      class="field"
      aria-label="Folder or git URL"
      placeholder="A folder, or a git URL"
      spellcheck="false"
      autocapitalize="off"
      bind:value={source}
    />
    <button class="button large" type="button" disabled={task.busy} onclick={() => task.run(pick)}>Browse…</button>
    <button class={["button large", { primary: !power }]} disabled={task.busy || !source.trim()}>Preview</button>
  </form>
  {#if task.busy && !power}<p class="row detail" role="status"><span class="spinner"></span>Fetching…</p>{/if}
  {#if power}
    <div>
      <h3><Visible text={power.name} /></h3>
      <p class="soft"><Visible text={power.description} /></p>
      {#if power.guides.length > 0}<p class="detail">Guides: {power.guides.join(", ")}</p>{/if}
      {#if power.keywords.length > 0}<p class="detail">Keywords: {power.keywords.join(", ")}</p>{/if}
    </div>
    {#if power.runs.length > 0}
      <p>Once the agent activates it, it runs this, with your rights:</p>
      <Runs items={power.runs} folder={source} />
    {:else}
      <p>It starts no server.</p>
    {/if}
    {#each power.problems as { path, line, cause }, index (index)}
      <Banner tone="warn" message="{path}{line ? `:${line}` : ''}: {cause}" />
    {/each}
    {#if power.replaces}<Banner tone="warn" message="It replaces the installed Power of this name." />{/if}
  {/if}
  {#if task.problem}<Banner message={task.problem} />{/if}
  {#snippet footer()}
    <button class="button large" onclick={() => (app.dialog = null)}>Cancel</button>
    <button
      class="button large primary"
      disabled={task.busy || !power}
      onclick={() => power && task.run(() => install(power))}
    >
      {power?.replaces ? "Replace" : "Install"}
    </button>
  {/snippet}
</Dialog>

<style>
  div {
    overflow-wrap: anywhere;
  }
</style>
