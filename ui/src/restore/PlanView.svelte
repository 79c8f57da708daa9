<!-- A plan's files, each with its choice, beside the diff of the one in hand. -->
<script lang="ts">
  import Placeholder from "../parts/Placeholder.svelte";
  import Split from "../parts/Split.svelte";
  import VirtualList from "../parts/VirtualList.svelte";
  import type { RestorePlan } from "../protocol/generated";
  import { stepped } from "../text/keys";
  import DoubtGroup from "./DoubtGroup.svelte";
  import { arrange, type Entry } from "./plan";
  import PlannedDiff from "./PlannedDiff.svelte";
  import PlannedRow from "./PlannedRow.svelte";
  import type { Preview } from "./preview.svelte";
  import Uncovered from "./Uncovered.svelte";

  const { preview, plan }: { preview: Preview; plan: RestorePlan } = $props();

  const entries = $derived(arrange(plan));
  const files = $derived(entries.filter((entry) => entry.kind === "file"));
  let selected = $derived(files.find(({ file }) => file.action === "conflict" || file.action === "merge") ?? files[0]);
  let rows = $state<{ focus: (index: number, selector: string) => Promise<void> }>();

  function pressed(event: KeyboardEvent, from: (typeof files)[number]): void {
    const next = files[stepped(event.key, files.indexOf(from), files.length) ?? -1];
    if (!next) return;
    event.preventDefault();
    selected = next;
    void rows?.focus(entries.indexOf(next), "input");
  }
</script>

<Split>
  {#snippet list()}
    <VirtualList
      bind:this={rows}
      items={entries}
      label="Files"
      key={(_: Entry, index: number) => index}
      estimate={() => 52}
      padding={8}
    >
      {#snippet item(entry: Entry)}
        <div class="entry">
          {#if entry.kind === "file"}
            <PlannedRow
              {preview}
              file={entry.file}
              selected={entry === selected}
              onselect={() => (selected = entry)}
              onkeydown={(event: KeyboardEvent) => pressed(event, entry)}
            />
          {:else if entry.kind === "group"}
            <DoubtGroup {preview} doubt={entry.doubt} files={entry.files} />
          {:else if entry.kind === "others"}
            <h3 class="part detail">Other files</h3>
          {:else if preview.target.scope !== "conversation"}
            <div class={["part", { alone: files.length === 0 }]}><Uncovered uncovered={plan.uncovered} /></div>
          {/if}
        </div>
      {/snippet}
    </VirtualList>
  {/snippet}
  {#snippet pane()}
    {#if selected}
      <PlannedDiff {preview} planId={plan.planId} file={selected.file} />
    {:else}
      <Placeholder message="No file would change." />
    {/if}
  {/snippet}
</Split>

<style>
  .entry {
    padding: 0 var(--s2);
  }

  .part {
    margin-top: var(--s2);
    padding: var(--s3) var(--s3) var(--s1);
    border-top: var(--border);
  }

  .alone {
    margin-top: 0;
    border-top: 0;
  }
</style>
