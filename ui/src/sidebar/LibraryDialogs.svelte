<!-- Draws a dialog about a session in the list, or about a project. -->
<script lang="ts">
  import MergeDialog from "../worktree/MergeDialog.svelte";
  import NewWorktreeDialog from "../worktree/NewWorktreeDialog.svelte";
  import type { LibraryDialog } from "./actions";
  import DeleteDialog from "./DeleteDialog.svelte";
  import LocateDialog from "./LocateDialog.svelte";
  import RenameDialog from "./RenameDialog.svelte";

  const { dialog }: { dialog: LibraryDialog } = $props();
</script>

{#if dialog.kind === "rename"}
  <RenameDialog listed={dialog.listed} />
{:else if dialog.kind === "merge"}
  <MergeDialog listed={dialog.listed} undo={dialog.undo} />
{:else if "listed" in dialog}
  <DeleteDialog listed={dialog.listed} />
{:else if dialog.kind === "newWorktree"}
  <NewWorktreeDialog project={dialog.project} />
{:else}
  <LocateDialog project={dialog.project} />
{/if}
