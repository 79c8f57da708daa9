<!-- One project's sessions. Old ones fold away, but never one that is on show or at work. -->
<script lang="ts">
  import Icon from "../parts/Icon.svelte";
  import { useApp } from "../state/context";
  import type { Session } from "../state/session.svelte";
  import { baseName } from "../text/format";
  import type { Project } from "./projects";
  import SessionItem from "./SessionItem.svelte";

  const { project, now }: { project: Project<Session>; now: number } = $props();
  const app = useApp();
  const FIRST = 8;
  const STEP = 50;

  let limit = $state(FIRST);
  const name = $derived(baseName(project.folder));
  const shown = $derived(
    project.entries.filter(({ session }, index) => index < limit || session.busy || session === app.current),
  );
</script>

<section aria-label={name}>
  <div class="head row">
    <Icon name="folder" />
    <h2 class="clip" title={project.folder}>{name}</h2>
    {#if project.entries[0]?.session.folderMissing}<span class="pill tone-warn">Missing</span>{/if}
    <button
      class="button quiet square"
      aria-label="New session in {name}"
      title="New session in {name}"
      onclick={() => app.openFolder(project.folder)}
    >
      <Icon name="plus" size={12} />
    </button>
  </div>
  <ul class="plain">
    {#each shown as { session, depth } (session.id)}<SessionItem {session} {depth} {now} />{/each}
  </ul>
  {#if shown.length < project.entries.length}
    <button class="more detail" onclick={() => (limit += STEP)}>Show older sessions</button>
  {/if}
</section>

<style>
  section {
    margin: var(--s2) 0 var(--s3);
  }

  .head {
    padding: 0 var(--s0) 0 var(--s2);
    color: var(--text-soft);
    font-size: var(--size-detail);
  }

  .head button {
    margin-left: auto;
    opacity: 0;
  }

  section:hover .head button,
  .head button:focus-visible {
    opacity: 1;
  }

  .more {
    height: var(--control);
    padding: 0 var(--s2) 0 calc(var(--s8) - var(--s0));
    border-radius: var(--radius);
  }

  .more:hover {
    color: var(--text);
  }
</style>
