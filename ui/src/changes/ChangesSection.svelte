<!-- The net effect of a session on its files. -->
<script lang="ts">
  import Counts from "../code/Counts.svelte";
  import Banner from "../parts/Banner.svelte";
  import { useApp } from "../state/context";
  import type { Session } from "../state/session.svelte";
  import { count } from "../text/format";
  import FileButton from "./FileButton.svelte";
  import { totalLines } from "./files";
  import { openReview } from "./open";

  const { session }: { session: Session } = $props();
  const app = useApp();
  const MOST = 30;
  const files = $derived(session.effects.changes?.files ?? []);

  function review(first?: string): void {
    openReview(app, session, { first });
  }
</script>

{#if app.host.offers("_belay/changes/list")}
  <section aria-label="Changes">
    <div class="row">
      <h3 class="grow">Changes</h3>
      <Counts lines={totalLines(files)} />
    </div>
    {#if session.effects.problem}
      <Banner message={session.effects.problem} />
      <button class="button" onclick={() => (session.effects.stale = true)}>Try again</button>
    {:else if files.length > 0}
      <ul class="plain">
        {#each files.slice(0, MOST) as file (file.path)}
          <li><FileButton {file} onclick={() => review(file.path)} /></li>
        {/each}
      </ul>
      <button class="button" onclick={() => review()}>
        Review {count(session.effects.changes?.fileCount ?? 0, "file")}
      </button>
    {:else}
      <p class="detail">{session.effects.changes ? "This session has changed no files." : "Not known yet."}</p>
    {/if}
  </section>
{/if}

<style>
  ul {
    margin: 0 calc(-1 * var(--s2));
  }
</style>
