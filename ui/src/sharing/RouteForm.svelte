<!-- How a phone is to reach this machine. -->
<script lang="ts">
  import { untrack } from "svelte";
  import { submits } from "../parts/form";
  import Segments from "../parts/Segments.svelte";
  import type { SharingRoute, SharingState } from "../protocol/generated";

  interface Props {
    sharing: SharingState;
    busy: boolean;
    onstart: (route: SharingRoute) => void;
  }

  const { sharing, busy, onstart }: Props = $props();
  const KINDS: [SharingRoute["kind"], string][] = [
    ["network", "This network"],
    ["tunnel", "A tunnel"],
    ["certificate", "My certificate"],
  ];

  const last = untrack(() => sharing.route);
  let kind = $state(last?.kind ?? "network");
  let port = $state(last?.port ?? 7421);
  let chosen = $state(last?.kind === "network" ? last.address : "");
  let url = $state(last?.kind === "tunnel" ? last.url : "");
  let certificateFile = $state(last?.kind === "certificate" ? last.certificateFile : "");
  let keyFile = $state(last?.kind === "certificate" ? (last.keyFile ?? "") : "");
  const address = $derived(sharing.addresses.includes(chosen) ? chosen : sharing.addresses[0]);

  const submit = submits(() => {
    if (kind === "tunnel") onstart({ kind, port, url: url.trim() });
    else if (kind === "network") onstart({ kind, port, address: address ?? "" });
    else onstart({ kind, port, certificateFile: certificateFile.trim(), keyFile: keyFile.trim() || null });
  });
</script>

<form class="stack" onsubmit={submit}>
  <Segments label="Reach it through" options={KINDS} value={kind} onchange={(to: typeof kind) => (kind = to)} />
  <p class="soft">
    {#if kind === "network"}
      For a phone on the same Wi-Fi or VPN. Belay makes its own certificate, so the phone’s browser warns about it.
    {:else if kind === "tunnel"}
      For anywhere. Point a tunnel that gives you HTTPS, such as Tailscale Serve, at <code>localhost:{port}</code>.
    {:else}
      For a machine with a name of its own. Belay listens on all its addresses.
    {/if}
  </p>
  <div class="row fields">
    {#if kind === "network"}
      <label class="labelled grow">
        Address
        <select class="field" value={address ?? ""} onchange={(event) => (chosen = event.currentTarget.value)}>
          {#each sharing.addresses as known (known)}
            <option>{known}</option>
          {:else}
            <option value="">This machine is on no private network</option>
          {/each}
        </select>
      </label>
    {:else if kind === "tunnel"}
      <label class="labelled grow">
        The tunnel’s address
        <input class="field" required placeholder="https://desk.example.com" spellcheck="false" bind:value={url} />
      </label>
    {:else}
      <label class="labelled grow">
        Certificate file
        <input
          class="field"
          required
          placeholder="/path/to/chain.pem"
          spellcheck="false"
          bind:value={certificateFile}
        />
      </label>
      <label class="labelled grow">
        Key file
        <input class="field" placeholder="If it is a file of its own" spellcheck="false" bind:value={keyFile} />
      </label>
    {/if}
    <label class="labelled port">
      Port
      <input class="field" type="number" required min="1" max="65535" bind:value={port} />
    </label>
  </div>
  <div>
    <button class="button large primary" disabled={busy || (kind === "network" && !address)}>Turn on sharing</button>
  </div>
</form>

<style>
  .fields {
    align-items: end;
  }

  .port {
    width: calc(var(--s10) * 2 + var(--s2));
  }
</style>
