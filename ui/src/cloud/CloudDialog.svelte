<!-- Draws the dialogs about hosts and cloud sessions. -->
<script lang="ts">
  import Confirm from "../parts/Confirm.svelte";
  import type { RemoteHost } from "../protocol/generated";
  import { useApp } from "../state/context";
  import type { CloudChange } from "../state/dialogs";
  import AddHostDialog from "./AddHostDialog.svelte";
  import { hostOf } from "./hosts.svelte";
  import StartDialog from "./StartDialog.svelte";

  const { dialog }: { dialog: CloudChange } = $props();
  const app = useApp();

  async function remove(host: RemoteHost): Promise<void> {
    await app.hosts.remove(host);
    for (const id of [...app.sessions.keys()]) if (hostOf(id) === host.name) app.forget(id);
  }
</script>

{#if dialog.kind === "removeHost"}
  <Confirm
    title="Remove {dialog.host.name}?"
    summary="Belay forgets this host and its token. Its sessions stay there, and go on working."
    label="Remove"
    action={() => remove(dialog.host)}
  />
{:else if dialog.kind === "addHost"}
  <AddHostDialog known={dialog.known} />
{:else if app.hosts.serving || app.hosts.all.length > 0}
  <StartDialog host={dialog.host} />
{:else}
  <AddHostDialog />
{/if}
