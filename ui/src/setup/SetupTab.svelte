<!-- Everything that the project and the user's own folder set up, and what is wrong in it. -->
<script lang="ts">
  import { onMount } from "svelte";
  import Icon from "../parts/Icon.svelte";
  import Placeholder from "../parts/Placeholder.svelte";
  import { useApp } from "../state/context";
  import type { Session } from "../state/session.svelte";
  import { tokens } from "../text/format";
  import GroupSection from "./GroupSection.svelte";
  import { arrange, type GroupId } from "./listing";
  import Problems from "./Problems.svelte";
  import TrustSection from "./TrustSection.svelte";

  const { session }: { session: Session } = $props();
  const app = useApp();
  /** With more entries than this, a filter is offered. */
  const MANY = 20;

  const { setup } = $derived(session);
  const { groups, loose } = $derived(setup.report ? arrange(setup.report, setup.servers) : { groups: [], loose: [] });
  const total = $derived(groups.reduce((sum, group) => sum + group.entries.length, 0));
  const cost = $derived(setup.servers.reduce((sum, server) => sum + server.tokens, setup.report?.tokens ?? 0));
  let typed = $state("");
  const filter = $derived(total > MANY ? typed.trim().toLowerCase() : "");
  const shown = $derived(
    groups
      .map((group) => ({
        ...group,
        entries: group.entries.filter(({ name, path }) => `${name} ${path}`.toLowerCase().includes(filter)),
      }))
      .filter((group) => group.entries.length > 0 || (group.invitation && !filter)),
  );

  /** In mid-turn the files are not read again: the turn keeps what it began with. */
  function reread(): void {
    if (!session.busy) setup.stale = true;
  }

  onMount(reread);

  $effect(() => {
    if (session.link === "open") void setup.refreshServers();
  });
</script>

<!-- The user comes back from their editor. -->
<svelte:window onfocus={reread} />

{#snippet adding(id: GroupId)}
  {#if id === "steering"}
    <button
      class="button"
      title="Have the agent study the project, and write product.md, tech.md and structure.md"
      disabled={!session.canSend}
      onclick={() => session.send({ text: "/init", attachments: [] })}
    >
      <Icon name="pencil" size={12} />Draft steering files
    </button>
  {:else if id === "mcpServers" && app.host.offers("_belay/mcp/add")}
    <button class="button" onclick={() => (app.dialog = { kind: "addServer", session })}>
      <Icon name="plus" size={12} />Add a server
    </button>
  {:else if id === "powers" && app.host.offers("_belay/powers/install")}
    <button class="button" onclick={() => (app.dialog = { kind: "addPower", session })}>
      <Icon name="plus" size={12} />Install a Power
    </button>
  {/if}
{/snippet}

{#if setup.problem}
  <Placeholder state="failed" message={setup.problem}>
    <button class="button" onclick={() => (setup.stale = true)}>Try again</button>
  </Placeholder>
{:else if !setup.report}
  <Placeholder state="waiting" message="Reading the project’s setup…" />
{:else}
  <section aria-label="Summary">
    {#if total === 0}
      <h3>Make the agent at home here</h3>
      <p class="soft">
        Steering, skills, agents and hooks are plain files in <code>.kiro/</code>, so your team can share them. Whatever
        is there, or in <code>AGENTS.md</code>, shows up here.
      </p>
    {:else}
      <div class="row">
        <h3 class="grow" title="What this setup adds to each request to the model">Context cost</h3>
        <span class="soft figure">{cost > 0 ? `about ${tokens(cost)} tokens` : "None"}</span>
      </div>
      {#if total > MANY}
        <input class="field" aria-label="Filter" placeholder="Filter by name or path" bind:value={typed} />
      {/if}
      {#if shown.length === 0}<p class="detail">Nothing matches.</p>{/if}
    {/if}
  </section>
  {#if setup.report.trust.state !== "notNeeded"}<TrustSection {session} trust={setup.report.trust} />{/if}
  {#if loose.length > 0}
    <section aria-label="Problems">
      <h3>Problems</h3>
      <Problems {session} problems={loose} />
    </section>
  {/if}
  {#each shown as group (group.id)}
    <GroupSection {session} {group}>
      {#if !session.tour}{@render adding(group.id)}{/if}
    </GroupSection>
  {/each}
{/if}
