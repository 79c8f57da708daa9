<!-- One session: its timeline, what is docked under it, and its side panel. -->
<script lang="ts">
  import { onMount } from "svelte";
  import { hostOf } from "../cloud/hosts.svelte";
  import Composer from "../composer/Composer.svelte";
  import SidePanel from "../panel/SidePanel.svelte";
  import Banner from "../parts/Banner.svelte";
  import Icon from "../parts/Icon.svelte";
  import Placeholder from "../parts/Placeholder.svelte";
  import type { Trust } from "../protocol/generated";
  import { useApp } from "../state/context";
  import type { Session } from "../state/session.svelte";
  import { baseName } from "../text/format";
  import FindBar from "../timeline/FindBar.svelte";
  import Branch from "./Branch.svelte";
  import CoverageBadge from "./CoverageBadge.svelte";
  import Jobs from "./Jobs.svelte";
  import TourHint from "./TourHint.svelte";
  import UndoBar from "./UndoBar.svelte";
  import Whereabouts from "./Whereabouts.svelte";

  let { session, panel = $bindable() }: { session: Session; panel: boolean } = $props();
  const app = useApp();

  let composer = $state<{ focus: () => void }>();
  const approvals = $derived(app.approvals.filter((approval) => approval.sessionId === session.id));
  const approval = $derived(approvals[0]);
  const lastTurn = $derived(session.canSend ? (session.effects.changes?.lastTurn ?? []) : []);
  const host = $derived(hostOf(session.id));
  const empty = $derived(session.rows.length === 0);
  const mode = $derived(session.options.mode?.current);
  const planned = $derived(
    mode === "plan" &&
      session.canSend &&
      session.rows.findLast((row) => row.kind !== "compacted")?.kind === "message" &&
      session.checkpoints.at(-1)?.id !== session.turnBeforeMode,
  );
  const focus = (): void => composer?.focus();

  $effect(() => {
    if (session.link === "open") void session.effects.refreshChanges();
  });

  // Another session of the folder may have settled its trust meanwhile.
  onMount(() => {
    if (!session.busy) session.setup.stale = true;
  });

  $effect(() => {
    if (session.link === "open") void session.setup.refresh();
  });

  function answerTrust(trust: Trust, trusted: boolean): void {
    focus();
    session.setup.answerTrust(trust, trusted).catch((error: unknown) => session.report(error));
  }

  function showSetup(): void {
    panel = true;
    app.panelTab = "setup";
    session.setup.failure = null;
  }
</script>

{#snippet settings()}
  <button class="button" onclick={() => (app.dialog = { kind: "settings" })}>Open Settings</button>
{/snippet}

<div class="session">
  <div class="middle">
    <header class="row">
      {#if !app.layout.sidebar}
        <button
          class="list button quiet square"
          aria-label="Session list"
          title="Session list"
          onclick={() => (app.layout.sidebar = true)}
        >
          <Icon name="sidebar" />
        </button>
      {/if}
      <h1 class="clip">{session.name}</h1>
      <span class="folder detail clip" title={session.folder}>{baseName(session.folder)} <Branch {session} /></span>
      {#if host}<span class="pill tone-accent" title="It runs on the host {host}">{host}</span>{/if}
      {#if session.tour}<span class="pill tone-accent">Recorded tour</span>{/if}
      <span class="grow"></span>
      {#if session.coverage}<CoverageBadge coverage={session.coverage} />{/if}
      <button
        class="button quiet square"
        aria-label="Side panel"
        title="Side panel"
        aria-pressed={panel}
        onclick={() => (panel = !panel)}
      >
        <Icon name="panel" />
      </button>
    </header>
    <Whereabouts {session} />

    {#if session.find.opened}<FindBar {session} onclose={focus} />{/if}
    {#if session.link === "failed"}
      <Placeholder state="failed" message={session.loadProblem}>
        <button class="button" onclick={() => session.load()}>Try again</button>
      </Placeholder>
    {:else if !empty}
      {#await import("../timeline/Timeline.svelte")}
        <Placeholder state="waiting" message="Opening the session…" />
      {:then { default: Timeline }}
        {#key session.replays}<Timeline {session} />{/key}
      {/await}
    {:else if session.link === "open"}
      <div class="blank stack">
        <h2>What shall we do in {baseName(session.folder)}?</h2>
        <p class="soft">Each prompt makes a checkpoint, so whatever follows can be taken back.</p>
      </div>
    {:else}
      <Placeholder state="waiting" message="Opening the session…" />
    {/if}

    <div class="dock column">
      {#if session.notice}
        <Banner message={session.notice.message} ondismiss={() => (session.notice = null)}>
          {#if session.notice.settings && !host}{@render settings()}{/if}
        </Banner>
      {:else if app.settings && !app.settings.connection && !session.tour && !host}
        <Banner tone="plain" icon="model" message="Connect a model to start.">{@render settings()}</Banner>
      {/if}
      {#if session.tour}<TourHint {session} />{/if}
      {#if session.ruleProblems.length > 0}
        {#await import("./RuleProblems.svelte") then { default: RuleProblems }}<RuleProblems {session} />{/await}
      {/if}
      {#if mode === "autopilot" && session.link === "open"}
        {#await import("./NoSandbox.svelte") then { default: NoSandbox }}<NoSandbox {session} />{/await}
      {/if}
      {#if session.setup.failure && !(panel && app.panelTab === "setup")}
        <Banner tone="warn" message={session.setup.failure} ondismiss={() => (session.setup.failure = null)}>
          <button class="button" onclick={showSetup}>Show</button>
        </Banner>
      {/if}
      <Jobs {session} bind:panel />
      {#if approval}
        {#await import("../approval/Request.svelte") then { default: Request }}
          {#key approval.id}<Request {session} {approval} queued={approvals.length - 1} onanswer={focus} />{/key}
        {/await}
      {:else if session.setup.undecided && session.canSend}
        {const trust = $derived(session.setup.undecided)}
        {#await import("../setup/TrustQuestion.svelte") then { default: TrustQuestion }}
          {#key trust.digest}
            <TrustQuestion {trust} folder={session.folder} onanswer={(yes: boolean) => answerTrust(trust, yes)} />
          {/key}
        {/await}
      {/if}
      {#if app.listed(session.id)?.cloud && session.link === "open"}
        {#await import("../cloud/CloudBar.svelte") then { default: CloudBar }}<CloudBar {session} />{/await}
      {/if}
      {#if planned}
        {#await import("./PlanBar.svelte") then { default: PlanBar }}<PlanBar {session} ondone={focus} />{/await}
      {/if}
      {#if lastTurn.length > 0}<UndoBar {session} files={lastTurn} />{/if}
      {#if session.queue.messages.length > 0}
        {#await import("../composer/Waiting.svelte") then { default: Waiting }}<Waiting
            {session}
            ondone={focus}
          />{/await}
      {/if}
      <Composer {session} bind:this={composer} />
    </div>
  </div>
  {#if panel}<SidePanel {session} />{/if}
</div>

<style>
  .session {
    display: flex;
    flex: 1;
    min-height: 0;
  }

  .middle {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-width: 0;
    container-type: inline-size;
  }

  header {
    flex: none;
    height: var(--bar);
    padding: 0 var(--s3) 0 var(--s5);
    border-bottom: var(--border);
  }

  h1 {
    font-size: var(--size-prose);
  }

  .list {
    margin-left: calc(-1 * var(--s2));
  }

  .folder {
    flex: none;
    max-width: 25%;
  }

  .blank {
    flex: 1;
    justify-content: center;
    gap: var(--s1);
    padding: var(--s6);
    overflow-wrap: anywhere;
    text-align: center;
  }

  .blank h2 {
    font-size: var(--size-title);
  }

  .dock {
    display: flex;
    flex-direction: column;
    gap: var(--s2);
    min-height: 0;
    padding-top: var(--s1);
    padding-bottom: var(--s4);
  }
</style>
