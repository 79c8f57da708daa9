<!-- What is shown with no session: connect a model, open a folder, or take the tour. -->
<script lang="ts">
  import logo from "../../icons/belay.svg";
  import Banner from "./parts/Banner.svelte";
  import Icon from "./parts/Icon.svelte";
  import type { Settings } from "./protocol/generated";
  import Connect from "./settings/models/Connect.svelte";
  import RecentProjects from "./sidebar/RecentProjects.svelte";
  import { useApp } from "./state/context";
  import { Task } from "./state/task.svelte";

  const { settings }: { settings: Settings } = $props();
  const app = useApp();
  const touring = new Task();
</script>

<div class="home">
  <div class="stack">
    <header>
      <img src={logo} alt="" width="56" height="56" />
      <h1>{settings.connection ? "Open a project" : "Welcome to Belay"}</h1>
      <p class="soft">
        {settings.connection
          ? "Belay asks before it edits or runs anything, and its work can be taken back."
          : "A coding agent whose work can always be taken back. First, connect a model."}
      </p>
    </header>

    {#if settings.problem}<Banner message={settings.problem} />{/if}
    {#if settings.connection}
      <div class="target stack">
        <Icon name="folder" size={28} />
        {#if app.host.desktop}<p>Drop a project folder here</p>{/if}
        <button class="button large primary" onclick={() => app.pickFolder()}>Choose a folder</button>
      </div>
      <RecentProjects />
    {:else}
      <Connect />
    {/if}

    {#if app.host.offers("_belay/tour/start")}<div class="tour row">
        <div class="grow">
          <h2>{settings.connection ? "New to Belay?" : "No model at hand?"}</h2>
          <p class="detail">See an approval and a Restore in a one-minute recording.</p>
        </div>
        <button class="button large" disabled={touring.busy} onclick={() => touring.run(() => app.startTour())}>
          <Icon name="play" size={12} />Take the tour
        </button>
      </div>{/if}
  </div>
</div>

<style>
  .home {
    display: flex;
    flex: 1;
    padding: var(--s6);
    overflow: auto;
  }

  .home > .stack {
    width: var(--form);
    margin: auto;
  }

  header {
    margin-bottom: var(--s3);
    font-size: var(--size-prose);
  }

  img {
    display: block;
    margin: 0 0 var(--s2) calc(-1 * var(--s1));
  }

  h1 {
    font-size: var(--size-hero);
    letter-spacing: -0.02em;
  }

  .target {
    align-items: center;
    padding: var(--s10);
    border: 1px dashed var(--line-strong);
    border-radius: var(--radius-large);
    background: var(--tint);
    color: var(--text-soft);
    font-size: var(--size-prose);
  }

  .tour {
    padding: var(--s3) var(--s4);
    border-radius: var(--radius-card);
    background: var(--quote);
  }
</style>
