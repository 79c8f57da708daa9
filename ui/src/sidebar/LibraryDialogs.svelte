<!-- Draws a dialog about a session in the list, or about a project. -->
<script lang="ts">
  import type { LibraryDialog } from "./actions";
  import DeleteDialog from "./DeleteDialog.svelte";
  import LocateDialog from "./LocateDialog.svelte";
  import RenameDialog from "./RenameDialog.svelte";

  const { dialog }: { dialog: LibraryDialog } = $props();
</script>

{#if dialog.kind === "rename"}
  <RenameDialog listed={dialog.listed} />
{:else if dialog.kind === "delete"}
  <DeleteDialog listed={dialog.listed} />
{:else if dialog.kind === "locate"}
  <LocateDialog project={dialog.project} />
{/if}
