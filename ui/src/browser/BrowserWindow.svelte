<!-- The window, and around it what the desktop shell would provide. -->
<script lang="ts">
  import { untrack } from "svelte";
  import { MediaQuery } from "svelte/reactivity";
  import type { BrowserHost } from "../host/browser.svelte";
  import Banner from "../parts/Banner.svelte";
  import type { App } from "../state/app.svelte";
  import { provideApp } from "../state/context";
  import { BRIEF_OUTAGE } from "../styles/timings";
  import Window from "../Window.svelte";
  import { signIn } from "./admission";
  import FolderPicker from "./FolderPicker.svelte";
  import PhoneLayout from "./PhoneLayout.svelte";

  const { host, ...props }: { app: App; host: BrowserHost } = $props();
  const app = provideApp(untrack(() => props.app));
  const phone = new MediaQuery("max-width: 640px");
  let cutOff = $state(false);

  $effect(() => {
    if (!host.offline) return;
    const timer = setTimeout(() => (cutOff = true), BRIEF_OUTAGE);
    return () => {
      clearTimeout(timer);
      cutOff = false;
    };
  });

  /** The browser would leave the page to show the file. */
  function keepFilesOut(event: DragEvent): void {
    if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  }
</script>

<svelte:head>
  <link rel="manifest" href="/manifest.webmanifest" crossorigin="use-credentials" />
  <link rel="icon" href="/icon.png" />
  <link rel="apple-touch-icon" href="/icon.png" />
  <meta name="theme-color" media="(prefers-color-scheme: light)" content="#ffffff" />
  <meta name="theme-color" media="(prefers-color-scheme: dark)" content="#1a1917" />
</svelte:head>
<svelte:window
  ononline={() => host.wake()}
  onhashchange={() => location.hash.startsWith("#token=") && signIn()}
  ondragover={keepFilesOut}
  ondrop={keepFilesOut}
/>
<svelte:document onvisibilitychange={() => document.hidden || host.wake()} />

<Window {app}>
  {#snippet banner()}
    {#if cutOff}
      <Banner tone="warn" message="Reconnecting… Work goes on without this page, and an approval waits.">
        <button class="button" onclick={() => host.wake()}>Try now</button>
      </Banner>
    {/if}
  {/snippet}
</Window>
{#if phone.current}<PhoneLayout />{/if}
{#if host.picking}<FolderPicker title={host.picking.title} settle={host.picking.settle} />{/if}
