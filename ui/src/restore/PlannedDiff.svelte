<!-- What a restore would do to one file, and the choices that its conflict offers. -->
<script lang="ts">
  import DiffPane from "../code/DiffPane.svelte";
  import Segments from "../parts/Segments.svelte";
  import type { Choice, PlannedFile } from "../protocol/generated";
  import type { Preview } from "./preview.svelte";

  const { preview, planId, file }: { preview: Preview; planId: string; file: PlannedFile } = $props();

  const bringing = $derived(preview.target.merge === "in");
  const [verb, doing, done] = $derived(bringing ? ["Bring", "bringing", "brought"] : ["Take", "taking", "taken"]);
  const options: [Choice, string][] = $derived([
    ["keep", "Leave as it is"],
    ["partial", "Take back part"],
    ["revert", `${verb} back anyway`],
  ]);
  const ways = { in: " Undo can bring them back.", out: "", restore: " Redo can bring them back." };
  const meanings: Record<Choice, string> = $derived({
    keep: `This file will not be touched. Below is what ${doing} it back anyway would do.`,
    partial: "Takes back the changes that came after the conflict, and no more.",
    revert: `Overwrites the conflicting changes.${ways[preview.target.merge ?? "restore"]}`,
  });

  const choice = $derived(preview.choice(file));
  // Keeping has no diff, so show what is being declined.
  const shown = $derived(choice === "keep" ? "revert" : choice);
  const diff = $derived(preview.diff(planId, file.path, shown));
</script>

<DiffPane path={file.path} {diff}>
  {#snippet aside()}
    <span class="detail figure">{choice === "keep" ? `Now → if it were ${done} back` : "Now → afterwards"}</span>
  {/snippet}
  {#if file.action === "conflict"}
    <div class="conflict stack">
      <Segments
        label="What to do with this conflict"
        options={options.filter(([option]) => option !== "partial" || file.partial)}
        value={choice}
        disabled={preview.applying}
        onchange={(next: Choice) => preview.choose([file], next)}
      />
      <p class="detail">{meanings[choice]}</p>
    </div>
  {/if}
</DiffPane>

<style>
  .conflict {
    gap: var(--s2);
    padding: var(--s3);
    border-bottom: var(--border);
  }
</style>
