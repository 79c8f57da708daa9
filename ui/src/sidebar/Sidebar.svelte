<!-- Every session, by project. -->
<script lang="ts">
  import { hostOf } from "../cloud/hosts.svelte";
  import HostList from "../cloud/HostList.svelte";
  import { spell } from "../commands/shortcuts";
  import Icon from "../parts/Icon.svelte";
  import { ticker } from "../parts/ticker.svelte";
  import type { SessionSummary } from "../protocol/generated";
  import { useApp } from "../state/context";
  import { MINUTE } from "../styles/timings";
  import Group from "./Group.svelte";
  import { SEARCH_SHORTCUT } from "./library.commands";
  import ProjectList from "./ProjectList.svelte";
  import { byProject, type Entry } from "./projects";

  const app = useApp();
  const time = ticker(MINUTE);
  /** Projects past these start folded. */
  const UNFOLDED = 8;

  const flat = (sessions: SessionSummary[]): Entry<SessionSummary>[] =>
    sessions.map((session) => ({ session, depth: 0 }));
  const all = $derived([...app.library.sessions, ...app.hosts.sessions]);
  const pinned = $derived(flat(all.filter(({ pinned, archived }) => pinned && !archived)));
  const ordinary = $derived(all.filter(({ pinned, archived }) => !pinned && !archived));
  const isAway = ({ id, cloud }: SessionSummary): boolean => cloud || hostOf(id) !== undefined;
  const projects = $derived(byProject(ordinary.filter((session) => !isAway(session))));
  const archived = $derived(flat(all.filter(({ archived }) => archived)));
</script>

<nav aria-label="Sessions">
  <div class="top row">
    <button class="name" title="Home" onclick={() => app.show(null)}>Belay</button>
    <button class="button" onclick={() => app.newSession()}><Icon name="plus" size={12} />New session</button>
  </div>
  {#if app.host.offers("_belay/library/search")}
    <div class="search">
      <button class="row" onclick={() => (app.dialog = { kind: "search" })}>
        <Icon name="search" /><span class="grow">Search sessions</span><kbd class="detail">
          {spell(SEARCH_SHORTCUT)}
        </kbd>
      </button>
    </div>
  {/if}
  <div class="projects">
    {#if pinned.length > 0}<Group name="Pinned" icon="pin" entries={pinned} first={Infinity} now={time.now} />{/if}
    {#each projects as project, index (project.folder)}
      <ProjectList {project} folded={index >= UNFOLDED} now={time.now} />
    {/each}
    {#if all.length + app.hosts.all.length === 0 && app.settings}<p class="detail">No sessions yet.</p>{/if}
    <HostList sessions={ordinary.filter(isAway)} now={time.now} />
    {#if archived.length > 0}<Group name="Archived" icon="archive" entries={archived} folded now={time.now} />{/if}
  </div>
  <div class="bottom">
    <button class="row" onclick={() => app.pickFolder()}>
      <Icon name="folder" />{app.host.desktop ? "Open or drop a folder" : "Open a folder"}
    </button>
    {#if app.host.offers("_belay/cloud/start")}
      <button class="row" onclick={() => (app.dialog = { kind: "cloudSession" })}>
        <Icon name="globe" />New cloud session
      </button>
    {/if}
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

  .search {
    padding: 0 var(--s2);
  }

  kbd {
    font-family: inherit;
  }

  .search button,
  .bottom button {
    width: 100%;
    height: var(--control-large);
    padding: 0 var(--s2);
    border-radius: var(--radius);
    color: var(--text-soft);
  }

  .search button:hover,
  .bottom button:hover {
    background: var(--hover);
    color: var(--text);
  }
</style>
