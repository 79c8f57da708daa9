<!-- The projects that were last worked in, each one click from a new session. -->
<script lang="ts">
  import Icon from "../parts/Icon.svelte";
  import { useApp } from "../state/context";
  import { baseName } from "../text/format";

  const app = useApp();
  const MOST = 5;
  const folders = $derived(app.library.recentProjects.slice(0, MOST));
</script>

{#if folders.length > 0}
  <section aria-label="Recent projects">
    <h2 class="detail">Recent projects</h2>
    {#each folders as folder (folder)}
      <button class="row" title={folder} onclick={() => app.openFolder(folder)}>
        <Icon name="folder" /><span class="name clip">{baseName(folder)}</span>
        <span class="grow clip detail">{folder}</span>
      </button>
    {/each}
  </section>
{/if}

<style>
  h2 {
    padding: 0 var(--s2) var(--s1);
  }

  button {
    width: 100%;
    height: var(--control-large);
    padding: 0 var(--s2);
    border-radius: var(--radius);
  }

  button:hover {
    background: var(--hover);
  }

  .name {
    font-weight: 500;
  }
</style>
