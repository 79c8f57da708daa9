<!-- Speaks up when a session does not simply work in its project's folder. -->
<script lang="ts">
  import Banner from "../parts/Banner.svelte";
  import { useApp } from "../state/context";
  import type { Session } from "../state/session.svelte";

  const { session }: { session: Session } = $props();
  const app = useApp();
  const listed = $derived(app.library.get(session.id));
</script>

{#if listed?.folderMissing}
  <div>
    <Banner tone="warn" message="This project is no longer at {listed.project}.">
      {#if app.host.offers("_belay/project/move")}
        <button class="button" onclick={() => (app.dialog = { kind: "locate", project: listed.project })}>
          Locate…
        </button>
      {/if}
    </Banner>
  </div>
{/if}

<style>
  div {
    padding: var(--s2);
  }
</style>
