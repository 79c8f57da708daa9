<!-- The preview of bringing a worktree's work into its project, or of taking that out again. -->
<script lang="ts">
  import { untrack } from "svelte";
  import PlanDialog from "../restore/PlanDialog.svelte";
  import { Preview } from "../restore/preview.svelte";
  import { isBusy, type Listed } from "../sidebar/projects";
  import { useApp } from "../state/context";
  import { baseName, count } from "../text/format";

  const { listed, undo }: { listed: Listed; undo: boolean } = $props();
  const app = useApp();

  const preview = untrack(() => new Preview(app.host, listed.id));
  void untrack(() => preview.load({ merge: undo ? "out" : "in" }));

  const project = $derived(baseName(listed.project ?? ""));
  const verb = $derived(undo ? "Undo" : "Bring back");
  const summary = $derived.by(() => {
    if (!preview.plan) return null;
    if (undo)
      return `Takes what was last brought back out of ${project}. The worktree keeps it, and your edits are kept.`;
    const { files, notes } = preview.plan;
    if (files.length === 0 && notes.length > 0) return `Nothing is left that can be merged into ${project}.`;
    if (files.length === 0) return `${project} already has everything that changed in this worktree.`;
    return `Merges what changed in the worktree into ${project}. Your edits there are kept, and you can undo this.`;
  });
</script>

<PlanDialog
  {preview}
  title={undo ? "Undo bringing back" : `Bring back into ${project}`}
  {summary}
  notes={!undo && isBusy(app.library.get(listed.id) ?? listed)
    ? ["The agent is still working, so this may be half done."]
    : []}
  confirm={preview.taken > 0 ? `${verb} ${count(preview.taken, "file")}` : verb}
/>
