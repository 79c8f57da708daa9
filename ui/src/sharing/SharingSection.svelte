<!-- Sharing with a phone: whether it is on, the code that pairs a device, and the devices that are paired. -->
<script lang="ts">
  import Banner from "../parts/Banner.svelte";
  import Placeholder from "../parts/Placeholder.svelte";
  import { call } from "../protocol/client";
  import type { Invitation, SharingRoute, SharingState } from "../protocol/generated";
  import { useApp } from "../state/context";
  import { remember } from "../state/saved";
  import { Task } from "../state/task.svelte";
  import QrCode from "./QrCode.svelte";
  import RouteForm from "./RouteForm.svelte";

  const { host } = useApp();
  const reading = new Task();
  const changing = new Task();
  let sharing = $state.raw<SharingState | null>(null);
  let invitation = $state.raw<Invitation | null>(null);

  async function read(): Promise<void> {
    sharing = await call(host, "_belay/sharing/get", {});
  }

  async function start(route: SharingRoute): Promise<void> {
    sharing = await call(host, "_belay/sharing/start", route);
    remember("sharing", "on");
    if (sharing.devices.length === 0) await invite();
  }

  async function stop(): Promise<void> {
    remember("sharing", "");
    sharing = await call(host, "_belay/sharing/stop", {});
  }

  async function invite(): Promise<void> {
    invitation = await call(host, "_belay/sharing/invite", {});
    await read();
  }

  async function revoke(deviceId: string): Promise<void> {
    sharing = await call(host, "_belay/sharing/revoke", { deviceId });
  }

  void reading.run(read);
  // Devices come and go by themselves.
  $effect(() => {
    const timer = setInterval(() => reading.problem ?? reading.run(read), 1000);
    return () => clearInterval(timer);
  });
</script>

{#if reading.problem}
  <Placeholder state="failed" message={reading.problem}>
    <button class="button" onclick={() => reading.run(read)}>Try again</button>
  </Placeholder>
{:else if !sharing}
  <Placeholder state="waiting" message="Reading…" />
{:else}
  <section class="stack" aria-label="Sharing">
    <div class="row">
      <h3>Share with a phone</h3>
      <span class={["pill", sharing.url && "tone-good"]}>{sharing.url ? "On" : "Off"}</span>
      <span class="grow"></span>
      {#if sharing.url}<button class="button" onclick={() => changing.run(stop)}>Turn off</button>{/if}
    </div>
    <p class="soft">
      Follow your sessions, answer approvals and restore from a phone while Belay runs here. A paired device can do what
      this window can, and that includes running commands.
    </p>
    {#if changing.problem}<Banner message={changing.problem} />{/if}
    {#if !sharing.url}
      <RouteForm {sharing} busy={changing.busy} onstart={(route: SharingRoute) => changing.run(() => start(route))} />
    {:else if invitation && sharing.inviting}
      <div class="invitation">
        <QrCode rows={invitation.code} />
        <div class="stack grow">
          <p>Scan this with the phone’s camera. It pairs one device, within five minutes.</p>
          <label class="labelled">
            Or open this link there
            <input class="field" readonly value={invitation.link} onfocus={(event) => event.currentTarget.select()} />
          </label>
          {#if sharing.fingerprint}
            <p class="detail">
              The browser will warn about the certificate. Go on if its SHA-256 fingerprint is
              <code>{sharing.fingerprint}</code>
            </p>
          {/if}
        </div>
      </div>
    {:else}
      <div class="row">
        <p class="grow">Paired devices open <code>{sharing.url}</code></p>
        <button class="button large primary" onclick={() => changing.run(invite)}>Pair a device</button>
      </div>
    {/if}
  </section>
  <section class="stack devices" aria-label="Paired devices">
    <h3>Paired devices</h3>
    {#each sharing.devices as { id, name, pairedAt, connected } (id)}
      <div class="row">
        <div class="grow">
          <p>{name}</p>
          <p class="detail">
            Paired {new Date(pairedAt).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" })}
          </p>
        </div>
        {#if connected}<span class="pill tone-good">Connected</span>{/if}
        <button class="button" aria-label="Revoke {name}" onclick={() => changing.run(() => revoke(id))}>Revoke</button>
      </div>
    {:else}
      <p class="soft">No device is paired.</p>
    {/each}
  </section>
{/if}

<style>
  .invitation {
    display: flex;
    flex-wrap: wrap;
    gap: var(--s4);
  }

  .invitation > div {
    flex-basis: calc(var(--pane) / 2);
  }

  .devices {
    padding-top: var(--s4);
    border-top: var(--border);
  }
</style>
