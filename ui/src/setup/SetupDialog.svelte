<!-- Draws whichever of the setup's dialogs is open. -->
<script lang="ts">
  import Confirm from "../parts/Confirm.svelte";
  import { call } from "../protocol/client";
  import { useApp } from "../state/context";
  import type { SetupChange } from "../state/dialogs";
  import AddPowerDialog from "./AddPowerDialog.svelte";
  import AddServerDialog from "./AddServerDialog.svelte";

  const { dialog }: { dialog: SetupChange } = $props();
  const app = useApp();
  const { session } = $derived(dialog);

  async function remove(name: string): Promise<void> {
    session.setup.adopt(await call(app.host, "_belay/powers/remove", { sessionId: session.id, name }));
  }
</script>

{#if dialog.kind === "addServer"}
  <AddServerDialog {session} />
{:else if dialog.kind === "addPower"}
  <AddPowerDialog {session} />
{:else}
  {const name = $derived(dialog.name)}
  <Confirm
    title="Remove this Power?"
    summary="The installed copy of “{name}” will be deleted, for every project."
    label="Remove"
    danger
    action={() => remove(name)}
  />
{/if}
