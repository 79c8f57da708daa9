<!-- On a screen with room for one thing, chooses which: the session list, the home page or a session. -->
<script lang="ts">
  import { useApp } from "../state/context";

  const app = useApp();
  const hasSessions = $derived(app.library.sessions.length > 0 && app.settings?.connection != null);
  const screen = $derived(app.current ? "session" : hasSessions ? "list" : "home");
  /** Over a session, the list is a drawer. */
  const drawn = $derived(screen === "session" && app.layout.sidebar);

  function close(): void {
    app.layout.sidebar = false;
  }

  function pressed({ key }: KeyboardEvent): void {
    if (drawn && !app.dialog && key === "Escape") close();
  }

  /** Choosing the session that is on show changes nothing else. */
  function clicked({ target }: Event): void {
    if (drawn && target instanceof Element && target.closest("nav [aria-current]")) close();
  }

  $effect(() => {
    document.body.dataset.screen = screen;
    if (app.current) close();
    return () => delete document.body.dataset.screen;
  });

  $effect(() => {
    const main = document.querySelector("main");
    if (!drawn || !main) return;
    main.inert = true;
    document.querySelector<HTMLElement>("nav button")?.focus();
    return () => (main.inert = false);
  });
</script>

<svelte:window onclick={clicked} onkeydown={pressed} />

{#if screen === "list"}<header class="unseen"><h1>Sessions</h1></header>{/if}
{#if drawn}<button aria-label="Close the session list" onclick={close}></button>{/if}

<style>
  button {
    position: fixed;
    inset: 0;
    z-index: 2;
    background: var(--backdrop);
  }

  :global {
    [data-screen] nav[aria-label="Sessions"] {
      width: auto;
    }

    [data-screen] nav kbd {
      display: none;
    }

    [data-screen="session"] nav[aria-label="Sessions"] {
      position: fixed;
      inset: 0 15% 0 0;
      z-index: 3;
    }

    [data-screen="list"] .window,
    [data-screen="home"] .window {
      flex-direction: column;
    }

    [data-screen="list"] nav[aria-label="Sessions"] {
      flex: 1;
      min-height: 0;
    }

    [data-screen="list"] .window > main {
      flex: none;
    }

    [data-screen="list"] main .home,
    [data-screen="home"] nav > :not(.bottom) {
      display: none;
    }

    [data-screen="home"] .window > main {
      order: -1;
      min-height: 0;
    }
  }
</style>
