<!-- Adds a computer that runs `belay serve`, or gives one its token anew. -->
<script lang="ts">
  import { untrack } from "svelte";
  import Banner from "../parts/Banner.svelte";
  import Dialog from "../parts/Dialog.svelte";
  import { submits } from "../parts/form";
  import { call } from "../protocol/client";
  import type { RemoteHost } from "../protocol/generated";
  import { useApp } from "../state/context";
  import { Task } from "../state/task.svelte";

  const props: { known?: RemoteHost } = $props();
  const known = untrack(() => props.known);
  const app = useApp();
  const task = new Task();
  const form = $props.id();

  let address = $state(known?.address ?? "");
  let name = $state(known?.name ?? "");
  let token = $state("");
  let tunnel = $state(known !== undefined);
  let unsaved = $state.raw<{ host: RemoteHost; problem: string }>();
  const plain = $derived(/^\s*http:\/\/(?!(127\.[\d.]+|localhost|\[::1\])(:|\/|$))/i.test(address));

  /** `belay serve` prints a link that holds both. */
  function splitLink(): void {
    const [before = "", after] = address.split("#token=");
    if (after) [address, token] = [before, after];
  }

  async function add(): Promise<void> {
    unsaved = undefined;
    splitLink();
    const host = await call(app.host, "_belay/hosts/add", { address, name, token, tunnel });
    const saved = await app.host.saveKey(host.account, token.trim());
    if (saved.done) await finish(host);
    else unsaved = { host, problem: saved.problem.replace("BELAY_API_KEY", "BELAY_HOST and BELAY_HOST_TOKEN") };
  }

  async function hold(host: RemoteHost): Promise<void> {
    await app.host.holdKey(host.account, token.trim());
    await finish(host);
  }

  async function finish(host: RemoteHost): Promise<void> {
    app.hosts.listings.delete(host.name);
    await app.hosts.refresh();
    app.dialog = known ? null : { kind: "cloudSession", host: host.name };
  }

  const submit = submits(() => task.run(add));
</script>

<Dialog
  title={known ? `Token for ${known.name}` : "Add a host"}
  summary="A host is a Linux computer or container that runs “belay serve”. Sessions there go on while you are away."
  locked={task.busy}
>
  <form class="stack" id={form} onsubmit={submit} oninput={() => (unsaved = undefined)}>
    <label class="labelled">
      Address
      <input
        class="field"
        aria-label="Address"
        placeholder="https://belay.example.com, or the link that it printed"
        required
        readonly={known !== undefined}
        spellcheck="false"
        autocapitalize="off"
        bind:value={address}
        onchange={splitLink}
      />
    </label>
    {#if plain}
      <label class="row"><input type="checkbox" bind:checked={tunnel} />A tunnel or VPN encrypts the way there</label>
    {/if}
    <label class="labelled">
      Token
      <input
        class="field"
        aria-label="Token"
        type="password"
        autocomplete="off"
        placeholder="Kept in your system’s keychain"
        bind:value={token}
      />
    </label>
    {#if !known}
      <label class="labelled">
        Name
        <input class="field" aria-label="Name" placeholder="Optional" autocapitalize="off" bind:value={name} />
      </label>
    {/if}
  </form>
  {#if task.problem}<Banner message={task.problem} />{/if}
  {#if unsaved}
    <Banner
      tone="warn"
      message={`${unsaved.problem}\nBelay never writes a token to a file, but it can hold this one until you quit.`}
    />
  {/if}
  {#snippet footer()}
    <button class="button large" disabled={task.busy} onclick={() => (app.dialog = null)}>Cancel</button>
    {#if unsaved}
      {const host = $derived(unsaved.host)}
      <button class="button large primary" onclick={() => task.run(() => hold(host))}>Keep for this run only</button>
    {:else}
      <button class="button large primary" {form} disabled={task.busy}>{task.busy ? "Connecting…" : "Connect"}</button>
    {/if}
  {/snippet}
</Dialog>
