<!-- Chooses a folder on the harness's machine, which a browser's own picker cannot see. -->
<script lang="ts">
  import Banner from "../parts/Banner.svelte";
  import Dialog from "../parts/Dialog.svelte";
  import { submits } from "../parts/form";
  import Icon from "../parts/Icon.svelte";
  import Placeholder from "../parts/Placeholder.svelte";
  import { call } from "../protocol/client";
  import type { FolderList } from "../protocol/generated";
  import { useApp } from "../state/context";
  import { Task } from "../state/task.svelte";

  const { title, settle }: { title: string; settle: (folder: string | null) => void } = $props();
  const app = useApp();
  const listing = new Task();
  let list = $state.raw<FolderList | null>(null);
  let typed = $state("");
  let folders = $state<HTMLElement>();

  async function enter(path: string | null): Promise<void> {
    await listing.run(async () => {
      list = await call(app.host, "_belay/folders/list", { path });
      typed = list.path;
    });
  }

  /** The button that was pressed is about to go. */
  function descend(path: string): void {
    folders?.focus();
    void enter(path).then(() => folders?.scrollTo(0, 0));
  }

  async function choose(): Promise<void> {
    await enter(typed.trim());
    if (list && !listing.problem && !listing.busy) settle(list.path);
  }

  void enter(null);
</script>

<Dialog {title} summary="On the machine where Belay runs." onclose={() => settle(null)}>
  <form class="row" onsubmit={submits(() => enter(typed.trim()))}>
    <button
      type="button"
      class="button large square"
      aria-label="Up one folder"
      disabled={!list?.parent}
      onclick={() => enter(list?.parent ?? null)}
    >
      <Icon name="up" />
    </button>
    <input class="field" aria-label="Folder" autocapitalize="off" spellcheck="false" bind:value={typed} />
  </form>
  {#if listing.problem}<Banner message={listing.problem} />{/if}
  <div class="folders card" role="group" aria-label="Folders" tabindex="-1" bind:this={folders}>
    {#each list?.folders ?? [] as { name, path } (path)}
      <button class="row" onclick={() => descend(path)}><Icon name="folder" /><span class="clip">{name}</span></button>
    {:else}
      {#if list}
        <Placeholder message="There are no folders in here." />
      {:else if listing.busy}
        <Placeholder state="waiting" message="Reading…" />
      {/if}
    {/each}
    {#if list?.unlisted}<p class="detail">And {list.unlisted} more. Type a path to open one of them.</p>{/if}
  </div>
  {#snippet footer()}
    <button class="button large" onclick={() => settle(null)}>Cancel</button>
    <button class="button large primary" disabled={!typed.trim()} onclick={choose}>Open this folder</button>
  {/snippet}
</Dialog>

<style>
  .folders {
    display: flex;
    flex: 1 1 var(--pane);
    flex-direction: column;
    height: var(--pane);
    padding: var(--s1);
    overflow: auto;
  }

  .folders > button,
  .folders > p {
    flex: none;
    min-height: var(--control-large);
    padding: 0 var(--s2);
    border-radius: var(--radius);
  }

  .folders > button:hover {
    background: var(--hover);
  }
</style>
