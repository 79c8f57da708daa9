<!-- An edit, with the start of its diff. -->
<script lang="ts">
  import Counts from "../code/Counts.svelte";
  import { layOut, lineCount } from "../code/diff";
  import Diff from "../code/Diff.svelte";
  import DiffBlock from "../code/DiffBlock.svelte";
  import type { FileDiff } from "../protocol/generated";
  import { count } from "../text/format";
  import Path from "../text/Path.svelte";
  import CallCard from "./CallCard.svelte";
  import { wording } from "./calls";
  import type { Call } from "./rows";

  interface Props {
    call: Call;
    diff: FileDiff;
    open?: boolean;
    ontoggle: (open: boolean) => void;
  }

  const { call, diff, open, ontoggle }: Props = $props();
  const PREVIEW_LINES = 12;
  const words = $derived(wording(call));
  const lines = $derived(lineCount(diff));
  // Until the user chooses: an edit that waits is shown by its approval, and a deletion needs no reading.
  const shown = $derived(open ?? (call.status === "completed" && call.kind !== "delete"));

  function patch(): string {
    const hunks = diff.hunks.flatMap(({ oldStart, newStart, lines }) => {
      const side = (start: number, other: string): string => {
        const length = lines.filter((line) => !line.startsWith(other)).length;
        return `${length > 0 ? start : start - 1},${length}`;
      };
      return [`@@ -${side(oldStart, "+")} +${side(newStart, "-")} @@`, ...lines];
    });
    return [`--- a/${diff.path}`, `+++ b/${diff.path}`, ...hunks, ""].join("\n");
  }
</script>

<CallCard
  {call}
  icon={words.icon}
  label="{words.verb} {diff.path}"
  copy={{ what: "diff", text: patch }}
  open={shown}
  {ontoggle}
>
  {#snippet subject()}<Path path={diff.path} />{/snippet}
  {#snippet aside()}
    {#if call.status !== "failed"}<Counts lines={diff.lines} />{/if}
  {/snippet}
  {#if open === undefined && lines > PREVIEW_LINES}
    <div class="preview">
      {#each layOut(diff, PREVIEW_LINES) as block, index (index)}<DiffBlock {block} path={diff.path} />{/each}
    </div>
    <button class="detail" aria-expanded="false" onclick={() => ontoggle(true)}>Show all {count(lines, "line")}</button>
  {:else}
    <Diff {diff} />
  {/if}
</CallCard>

<style>
  .preview {
    padding-top: var(--s1);
    overflow: hidden;
  }

  button {
    flex: none;
    padding: var(--s1);
    border-top: var(--border);
    outline-offset: -2px;
    text-align: center;
  }

  button:hover {
    color: var(--text);
  }
</style>
