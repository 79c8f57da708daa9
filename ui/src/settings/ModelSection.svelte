<!-- The model in use, and the way to change it. -->
<script lang="ts">
  import Banner from "../parts/Banner.svelte";
  import { call } from "../protocol/client";
  import type { Connection, Settings } from "../protocol/generated";
  import { useApp } from "../state/context";
  import { Task } from "../state/task.svelte";
  import Connect from "./Connect.svelte";
  import { keyAccount } from "./setup.svelte";

  const { settings }: { settings: Settings } = $props();
  const app = useApp();
  const forgetting = new Task();
  let changing = $state(false);
  const connection = $derived(settings.connection);
  const account = $derived(keyAccount(settings));
  const provider = $derived(settings.providers.find(({ id }) => id === connection?.provider));

  async function forget(name: string, saved: Connection): Promise<void> {
    const outcome = await app.host.forgetKey(name);
    if (!outcome.done) throw new Error(outcome.problem);
    app.settings = await call(app.host, "_belay/connection/save", { ...saved, usesKey: false });
  }
</script>

{#if settings.problem}<Banner message={settings.problem} />{/if}
{#if settings.overriddenBy.length > 0}
  <Banner tone="plain" message="The environment overrides what is saved here: {settings.overriddenBy.join(', ')}." />
{/if}
{#if connection}
  <div class="row">
    <div class="grow">
      <p class="clip">{connection.model}</p>
      <p class="detail clip">{provider?.label ?? connection.provider} · {connection.baseUrl}</p>
    </div>
    {#if account}
      <button
        class="button"
        disabled={forgetting.busy}
        onclick={() => forgetting.run(() => forget(account, connection))}
      >
        Forget key
      </button>
    {/if}
    <button class="button" aria-expanded={changing} onclick={() => (changing = !changing)}>
      {changing ? "Cancel" : "Change model"}
    </button>
  </div>
{/if}
{#if forgetting.problem}<Banner message={forgetting.problem} />{/if}
{#if changing || !connection}
  {#key settings}<Connect {settings} ondone={() => (changing = false)} />{/key}
{/if}
