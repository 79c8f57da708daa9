<!-- Every session, by project. -->
<script lang="ts">
  import Icon from "../parts/Icon.svelte";
  import { ticker } from "../parts/ticker.svelte";
  import { useApp } from "../state/context";
  import { MINUTE } from "../styles/timings";
  import ProjectList from "./ProjectList.svelte";
  import { byProject } from "./projects";

  const app = useApp();
  const time = ticker(MINUTE);
  const projects = $derived(byProject(app.sessions.values()));
</script>

<nav aria-label="Sessions">
  <div class="top row">
    <button class="name" title="Home" onclick={() => app.show(null)}>Belay</button>
    <button class="button" onclick={() => app.newSession()}><Icon name="plus" size={12} />New session</button>
  </div>
  <div class="projects">
    {#each projects as project (project.folder)}
      <ProjectList {project} now={time.now} />
    {:else}
      {#if app.settings}<p class="detail">No sessions yet.</p>{/if}
    {/each}
  </div>
  <div class="bottom">
    <button class="row" onclick={() => app.pickFolder()}><Icon name="folder" />Open or drop a folder</button>
    <button class="row" onclick={() => (app.dialog = { kind: "settings" })}><Icon name="settings" />Settings</button>
  </div>
</nav>

<style>
  nav {
    display: flex;
    flex: none;
    flex-direction: column;
    width: var(--sidebar);
    border-right: var(--border);
    background: var(--sunken);
  }

  .top {
    flex: none;
    justify-content: space-between;
    height: var(--bar);
    padding: 0 var(--s3) 0 var(--s4);
  }

  .name {
    border-radius: var(--radius-small);
    font-size: var(--size-title);
    font-weight: 650;
    letter-spacing: -0.02em;
  }

  .projects {
    flex: 1;
    padding: 0 var(--s2);
    overflow: auto;
  }

  p,
  .bottom {
    padding: var(--s2);
  }

  .bottom button {
    width: 100%;
    height: var(--control-large);
    padding: 0 var(--s2);
    border-radius: var(--radius);
    color: var(--text-soft);
  }

  .bottom button:hover {
    background: var(--hover);
    color: var(--text);
  }
</style>
