<!-- What a restore would do to one file, and the choices that its conflict offers. -->
<script lang="ts">
  import DiffPane from "../code/DiffPane.svelte";
  import Segments from "../parts/Segments.svelte";
  import type { Choice, PlannedFile } from "../protocol/generated";
  import type { Preview } from "./preview.svelte";

  const { preview, planId, file }: { preview: Preview; planId: string; file: PlannedFile } = $props();

  const OPTIONS: [Choice, string][] = [
    ["keep", "Leave as it is"],
    ["partial", "Take back part"],
    ["revert", "Take back anyway"],
  ];
  const MEANINGS: Record<Choice, string> = {
    keep: "This file will not be touched. Below is what taking it back anyway would do.",
    partial: "Takes back the changes that came after the conflict, and no more.",
    revert: "Overwrites the conflicting changes. Redo can bring them back.",
  };

  const choice = $derived(preview.choice(file));
  // Keeping has no diff, so show what is being declined.
  const shown = $derived(choice === "keep" ? "revert" : choice);
  const diff = $derived(preview.diff(planId, file.path, shown));
</script>

<DiffPane path={file.path} {diff}>
  {#snippet aside()}
    <span class="detail figure">{choice === "keep" ? "Now → if it were taken back" : "Now → afterwards"}</span>
  {/snippet}
  {#if file.action === "conflict"}
    <div class="conflict stack">
      <Segments
        label="What to do with this conflict"
        options={OPTIONS.filter(([option]) => option !== "partial" || file.partial)}
        value={choice}
        disabled={preview.applying}
        onchange={(next: Choice) => preview.choose([file], next)}
      />
      <p class="detail">{MEANINGS[choice]}</p>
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
