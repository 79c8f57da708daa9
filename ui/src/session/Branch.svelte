<!-- The git branch of a session's folder, after its name. A worktree's bar names its own. -->
<script lang="ts">
  import { call } from "../protocol/client";
  import { useApp } from "../state/context";
  import type { Session } from "../state/session.svelte";

  const { session }: { session: Session } = $props();
  const app = useApp();

  let name = $state<string | null>(null);
  const settled = $derived(session.link === "open" && !session.busy);

  // It changes in a turn, or while the user is in another program.
  $effect(() => void look());

  async function look(): Promise<void> {
    if (!settled || !app.host.offers("_belay/session/branch")) return;
    name = (await call(app.host, "_belay/session/branch", { sessionId: session.id }).catch(() => null))?.name ?? null;
  }
</script>

<svelte:window onfocus={look} />

{#if name && name !== app.library.get(session.id)?.worktree?.branch}· {name}{/if}
