<!-- Draws the dialog that is open. None of them is on the start-up path. -->
<script lang="ts">
  import { untrack } from "svelte";
  import ReviewDialog from "./changes/ReviewDialog.svelte";
  import CheckpointsDialog from "./restore/CheckpointsDialog.svelte";
  import RestoreDialog from "./restore/RestoreDialog.svelte";
  import RewindDialog from "./restore/RewindDialog.svelte";
  import type { OpenDialog } from "./state/dialogs";

  const props: { dialog: Exclude<OpenDialog, { kind: "palette" | "search" }> } = $props();
  // Held, so that work that ends after the dialog has closed still knows what it was about.
  const dialog = untrack(() => props.dialog);
</script>

{#if dialog.kind === "settings"}
  {#await import("./settings/SettingsDialog.svelte") then { default: SettingsDialog }}
    <SettingsDialog first={dialog.section} explain={dialog.explain} />
  {/await}
{:else if dialog.kind === "restore"}
  <RestoreDialog session={dialog.session} target={dialog.target} />
{:else if dialog.kind === "review"}
  <ReviewDialog session={dialog.session} review={dialog.review} />
{:else if dialog.kind === "rewind"}
  <RewindDialog session={dialog.session} checkpoint={dialog.checkpoint} />
{:else if dialog.kind === "newSpec"}
  {#await import("./specs/NewSpecDialog.svelte") then { default: NewSpecDialog }}
    <NewSpecDialog session={dialog.session} />
  {/await}
{:else if dialog.kind === "spec"}
  {#await import("./specs/SpecDialog.svelte") then { default: SpecDialog }}
    <SpecDialog session={dialog.session} name={dialog.name} first={dialog.file} line={dialog.line} />
  {/await}
{:else if dialog.kind === "checkpoints"}
  <CheckpointsDialog session={dialog.session} />
{:else if dialog.kind === "cloudSession" || dialog.kind === "addHost" || dialog.kind === "removeHost"}
  {#await import("./cloud/CloudDialog.svelte") then { default: CloudDialog }}<CloudDialog {dialog} />{/await}
{:else if "listed" in dialog || "project" in dialog}
  {#await import("./sidebar/LibraryDialogs.svelte") then { default: LibraryDialogs }}<LibraryDialogs {dialog} />{/await}
{:else}
  {#await import("./setup/SetupDialog.svelte") then { default: SetupDialog }}<SetupDialog {dialog} />{/await}
{/if}
