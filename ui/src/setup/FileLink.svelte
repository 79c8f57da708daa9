<!-- A file of the setup, which opens in the user's editor. -->
<script lang="ts">
  import { hostOf } from "../cloud/hosts.svelte";
  import { useApp } from "../state/context";
  import type { Session } from "../state/session.svelte";
  import Path from "../text/Path.svelte";
  import { shortPath } from "./listing";

  const { session, path, line = null }: { session: Session; path: string; line?: number | null } = $props();
  const app = useApp();
  const shown = $derived(shortPath(path, session.folder));
  const place = $derived(line ? `${shown}:${line}` : shown);

  function open(): void {
    app.host.openFile?.(path).catch((error: unknown) => session.report(error));
  }
</script>

{#if app.host.openFile && hostOf(session.id) === undefined}
  <button class="link row" onclick={open}><span class="unseen">Open</span> <Path path={place} /></button>
{:else}
  <span class="row"><Path path={place} /></span>
{/if}

<style>
  button {
    position: relative;
    max-width: 100%;
  }
</style>
