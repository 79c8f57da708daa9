<!-- The cloud sessions in the sidebar: this host's own, then each other host's. -->
<script lang="ts">
  import { untrack } from "svelte";
  import Icon from "../parts/Icon.svelte";
  import type { SessionSummary } from "../protocol/generated";
  import Group from "../sidebar/Group.svelte";
  import { byProject, type Entry } from "../sidebar/projects";
  import { useApp } from "../state/context";
  import { hostOf } from "./hosts.svelte";

  const { sessions, now }: { sessions: SessionSummary[]; now: number } = $props();
  const app = useApp();
  const GLANCE = 10_000;

  function entriesOn(host: string | undefined): Entry<SessionSummary>[] {
    return byProject(sessions.filter(({ id }) => hostOf(id) === host)).flatMap(({ entries }) => entries);
  }

  const own = $derived(entriesOn(undefined));
  /** Hosts announce only the sessions that are open here. */
  const stirrings = $derived(
    [...app.sessions.values()].flatMap(({ id, status, title }) => (hostOf(id) ? [id, status, title] : [])).join() ||
      "none",
  );

  $effect(() => {
    if (stirrings && app.harness?.state === "running") untrack(() => void app.hosts.refresh());
  });

  $effect(() => {
    if (app.hosts.all.length === 0) return;
    const timer = setInterval(() => document.hidden || app.hosts.refresh(), GLANCE);
    return () => clearInterval(timer);
  });
</script>

{#snippet start(host: string)}
  {const label = $derived(host ? `New session on ${host}` : "New session on this host")}
  <button
    class="button quiet square"
    aria-label={label}
    title={label}
    onclick={() => (app.dialog = { kind: "cloudSession", host })}
  >
    <Icon name="plus" size={12} />
  </button>
{/snippet}

{#if own.length > 0}<Group name="Cloud sessions" icon="globe" entries={own} {now}>{@render start("")}</Group>{/if}
{#each app.hosts.all as host (host.name)}
  {const listing = $derived(app.hosts.listings.get(host.name))}
  <Group name={host.name} icon="globe" hint={host.address} entries={entriesOn(host.name)} {now}>
    <button
      class="button quiet square"
      aria-label="Remove {host.name}"
      title="Remove {host.name}"
      onclick={() => (app.dialog = { kind: "removeHost", host })}
    >
      <Icon name="close" size={12} />
    </button>
    {@render start(host.name)}
  </Group>
  {#if !listing}
    <p class="detail" role="status">Connecting…</p>
  {:else if listing.problem}
    <p class="detail" role="status">
      {listing.problem}
      {#if listing.needsToken}
        <button class="link" onclick={() => (app.dialog = { kind: "addHost", known: host })}>Give its token</button>
      {:else}
        <button class="link" onclick={() => app.hosts.look(host.name)}>Try again</button>
      {/if}
    </p>
  {:else if listing.sessions.length === 0}
    <p class="detail">No sessions there yet.</p>
  {/if}
{/each}
{#if app.hosts.problem}<p class="detail" role="status">{app.hosts.problem}</p>{/if}

<style>
  p {
    margin: calc(-1 * var(--s2)) 0 var(--s3);
    padding: 0 var(--s2) 0 calc(var(--s8) - var(--s0));
    overflow-wrap: anywhere;
  }
</style>
