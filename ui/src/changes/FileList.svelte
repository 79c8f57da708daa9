<!-- The files of a review. -->
<script lang="ts">
  import Counts from "../code/Counts.svelte";
  import VirtualList from "../parts/VirtualList.svelte";
  import type { ChangedFile } from "../protocol/generated";
  import { count } from "../text/format";
  import { stepped } from "../text/keys";
  import FileButton from "./FileButton.svelte";
  import { totalLines } from "./files";
  import type { Reviewing } from "./reviewing.svelte";

  const { reviewing }: { reviewing: Reviewing } = $props();
  /** A list no longer than this needs no filter. */
  const SHORT = 8;

  let list = $state<{ focus: (index: number, selector: string) => Promise<void> }>();
  const { listed } = $derived(reviewing);
  const all = $derived(reviewing.files ?? []);
  const comments = $derived(reviewing.session.draft.comments.all);

  function pressed(event: KeyboardEvent, index: number): void {
    const next = stepped(event.key, index, listed.length);
    if (next === null) return;
    event.preventDefault();
    void reviewing.show(listed[next]?.path ?? reviewing.path);
    void list?.focus(next, "button");
  }
</script>

<div class="files">
  <div class="bar row">
    {#if all.length > SHORT || reviewing.filter}
      <input
        class="field"
        type="search"
        aria-label="Filter files"
        placeholder="Filter {count(all.length, 'file')}"
        value={reviewing.filter}
        oninput={({ currentTarget }) => reviewing.narrow(currentTarget.value)}
      />
    {:else}
      <span class="soft grow">{count(all.length, "file")}</span>
    {/if}
    <Counts lines={totalLines(all)} />
  </div>
  {#if listed.length === 0}<p class="detail">No file matches.</p>{/if}
  <VirtualList
    bind:this={list}
    items={listed}
    label="Files"
    key={(file: ChangedFile) => file.path}
    estimate={() => 28}
    padding={8}
  >
    {#snippet item(file: ChangedFile, index: number)}
      {const current = $derived(file.path === reviewing.path)}
      <div class="entry" {@attach current && ((entry: HTMLElement) => entry.scrollIntoView({ block: "nearest" }))}>
        <FileButton
          {file}
          comments={comments.filter(({ path }) => path === file.path).length}
          aria-current={current}
          tabindex={current ? 0 : -1}
          onclick={() => reviewing.show(file.path)}
          onkeydown={(event: KeyboardEvent) => pressed(event, index)}
        />
      </div>
    {/snippet}
  </VirtualList>
</div>

<style>
  .files {
    display: flex;
    flex: none;
    flex-direction: column;
    width: clamp(220px, 22%, 360px);
    border-right: var(--border);
  }

  .bar {
    flex: none;
    height: var(--s10);
    padding: 0 var(--s4);
    border-bottom: var(--border);
  }

  input {
    height: var(--control);
    margin-left: calc(-1 * var(--s2));
    appearance: none;
  }

  p {
    padding: var(--s3) var(--s4);
  }

  .entry {
    padding: 0 var(--s2);
  }

  @media (width < 860px) {
    .files {
      width: auto;
      max-height: 28%;
      border-right: 0;
      border-bottom: var(--border);
    }
  }
</style>
