<!-- The ways to reach a model: a server found on this computer, or a provider and a key. -->
<script lang="ts">
  import Banner from "../../parts/Banner.svelte";
  import { call, messageOf } from "../../protocol/client";
  import type { ServerList } from "../../protocol/generated";
  import { useApp } from "../../state/context";
  import LocalServer from "./LocalServer.svelte";
  import ProviderForm from "./ProviderForm.svelte";
  import { Setup } from "./setup.svelte";

  const { ondone }: { ondone?: () => void } = $props();
  const app = useApp();

  const setup = new Setup(app, null, () => ondone?.());
  let discovery = $state.raw(discover());

  async function discover(): Promise<ServerList> {
    // On the first run, the search must not compete with the first frame.
    await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
    return call(app.host, "_belay/connection/discover", {});
  }
</script>

<h2 class="unseen">Connect a model</h2>
{#snippet again()}
  <button class="button quiet" onclick={() => (discovery = discover())}> Look again </button>
{/snippet}

<div class="stack">
  {#await discovery}
    <Banner tone="plain" icon="search" message="Looking for a model server on this computer…" />
  {:then { servers }}
    {#each servers as server (server.baseUrl)}
      <LocalServer {setup} {server} />
    {:else}
      <Banner tone="plain" icon="search" message="No model server was found on this computer.">
        {@render again()}
      </Banner>
    {/each}
  {:catch error}
    <Banner message={messageOf(error)}>{@render again()}</Banner>
  {/await}
  <ProviderForm {setup} />
</div>
