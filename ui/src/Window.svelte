<!-- The whole window. -->
<script lang="ts">
  import { untrack, type Snippet } from "svelte";
  import Announcer from "./Announcer.svelte";
  import { canRun, commandsOf } from "./commands/list";
  import Palette from "./commands/Palette.svelte";
  import { isPressed } from "./commands/shortcuts";
  import HarnessBanner from "./HarnessBanner.svelte";
  import Home from "./Home.svelte";
  import Banner from "./parts/Banner.svelte";
  import Icon from "./parts/Icon.svelte";
  import Placeholder from "./parts/Placeholder.svelte";
  import SessionView from "./session/SessionView.svelte";
  import SearchDialog from "./sidebar/SearchDialog.svelte";
  import Sidebar from "./sidebar/Sidebar.svelte";
  import type { App } from "./state/app.svelte";
  import { provideApp } from "./state/context";
  import { SLOW_START } from "./styles/timings";

  const props: { app: App; banner?: Snippet } = $props();
  const app = provideApp(untrack(() => props.app));

  let slow = $state(false);
  setTimeout(() => (slow = true), SLOW_START);

  function pressed(event: KeyboardEvent): void {
    const typing = event.key.length === 1 && !event.ctrlKey && !event.metaKey;
    if (typing || event.defaultPrevented) return;
    const command = commandsOf(app).find(({ shortcut }) => shortcut && isPressed(shortcut, event));
    if (!command || !canRun(app, command)) return;
    event.preventDefault();
    command.run();
  }

  /** The webview's menu is of use on text; elsewhere it offers only Back and Reload. */
  function menu(event: MouseEvent): void {
    const editing = event.target instanceof Element && event.target.matches("input, textarea");
    if (!editing && getSelection()?.isCollapsed) event.preventDefault();
  }

  $effect.pre(() => {
    document.documentElement.dataset.theme = app.theme;
  });

  $effect(() => {
    if (app.started) requestAnimationFrame(() => app.host.ready());
  });
</script>

<svelte:window onkeydown={pressed} oncontextmenu={menu} />

<div class="window">
  <!-- A frame drawn before there is anything to show would only delay the one that counts. -->
  {#if (app.layout.sidebar || !app.current) && (app.started || slow)}<Sidebar />{/if}
  <main>
    <div class="banners stack">
      {@render props.banner?.()}
      <HarnessBanner />
      {#if app.syncProblem && app.harness?.state !== "failed"}
        <Banner message={app.syncProblem}><button class="button" onclick={() => app.sync()}>Try again</button></Banner>
      {/if}
      {#if app.problem}<Banner message={app.problem} ondismiss={() => (app.problem = null)} />{/if}
    </div>

    {#each app.current ? [app.current] : [] as session (session)}
      <SessionView {session} bind:panel={app.layout.panel} />
    {:else}
      {#if !app.started}
        {#if slow}<Placeholder state="waiting" message="Starting…" />{/if}
      {:else if app.settings}
        <Home settings={app.settings} />
      {:else}
        <h1 class="unseen">Belay</h1>
        <Placeholder message="Your sessions will be here once the agent is running." />
      {/if}
    {/each}
  </main>
</div>

{#if app.dragging}
  <div class="drop stack">
    {#if app.dragging === "folder"}<Icon name="folder" size={32} />Drop to open this folder
    {:else if app.current}<Icon name="file" size={32} />Drop to attach
    {:else}<Icon name="folder" size={32} />Drop a folder to open it{/if}
  </div>
{/if}
{#each app.dialog ? [app.dialog] : [] as dialog (dialog)}
  <!-- Keys typed straight after a shortcut must land in a picker, so those are not loaded on demand. -->
  {#if dialog.kind === "palette"}
    <Palette />
  {:else if dialog.kind === "search"}
    <SearchDialog />
  {:else}
    {#await import("./Dialogs.svelte") then { default: Dialogs }}<Dialogs {dialog} />{/await}
  {/if}
{/each}
<Announcer />
{#if app.started && app.host.desktop}
  {const desktop = app.host.desktop}
  {#await import("./desktop/DesktopLink.svelte") then { default: DesktopLink }}<DesktopLink {desktop} />{/await}
{/if}

<style>
  .window {
    display: flex;
    height: 100%;
  }

  main {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-width: 0;
  }

  .banners {
    gap: var(--s2);
  }

  .banners:has(:global(*)) {
    padding: var(--s2);
    border-bottom: var(--border);
  }

  .drop {
    position: fixed;
    inset: var(--s2);
    z-index: 3;
    align-items: center;
    justify-content: center;
    border: 2px dashed var(--accent);
    border-radius: var(--radius-large);
    background: var(--accent-wash);
    color: var(--accent);
    font-size: var(--size-title);
    font-weight: 500;
    opacity: 0.94;
    pointer-events: none;
  }
</style>
