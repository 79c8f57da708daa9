<!-- Asks whether a call may run, showing all that it would do. It never takes the focus. -->
<script lang="ts">
  import { onMount } from "svelte";
  import Counts from "../code/Counts.svelte";
  import Diff from "../code/Diff.svelte";
  import Icon from "../parts/Icon.svelte";
  import { metaOf, type Approval } from "../protocol/client";
  import type { ApprovalMeta } from "../protocol/generated";
  import { useApp } from "../state/context";
  import { APPROVAL_GUARD } from "../styles/timings";
  import { count } from "../text/format";
  import { hasHidden } from "../text/invisible";
  import Visible from "../text/Visible.svelte";
  import { newCall, question } from "../timeline/calls";

  interface Props {
    approval: Approval;
    /** How many more wait behind this one. */
    queued: number;
    onanswer: () => void;
  }

  const { approval, queued, onanswer }: Props = $props();
  const app = useApp();
  const call = $derived(newCall(approval.toolCall));
  const subject = $derived(call.subject || call.title);
  let armed = $state(false);
  let note = $state<string | null>(null);
  let visibleHeight = $state(0);
  let fullHeight = $state(0);

  onMount(() => {
    const timer = setTimeout(() => (armed = true), APPROVAL_GUARD);
    return () => clearTimeout(timer);
  });

  function answer(kind: "allow_once" | "reject_once"): void {
    onanswer();
    app.answer(approval, kind, note?.trim() || null);
  }

  function sendNote(event: SubmitEvent): void {
    event.preventDefault();
    answer("reject_once");
  }
</script>

<div class="approval" role="dialog" aria-modal="false" aria-label={question(call)}>
  <div class="head row">
    <Icon name="shield" />
    <h2 class="figure">{question(call)}</h2>
    <span class="reason detail grow">{metaOf<ApprovalMeta>(approval)?.reason}</span>
    {#if queued > 0}<span class="pill">{queued} more</span>{/if}
  </div>

  <div class="card">
    <!-- svelte-ignore a11y_no_noninteractive_tabindex (a region that scrolls must be reachable by keyboard) -->
    <div
      class={["subject", { bar: call.diff }]}
      tabindex={fullHeight > visibleHeight ? 0 : undefined}
      bind:clientHeight={visibleHeight}
    >
      <div class="row" bind:clientHeight={fullHeight}>
        <pre class="grow"><Visible text={subject} /></pre>
        {#if call.diff}<Counts lines={call.diff.lines} />{/if}
      </div>
    </div>
    {#if call.diff}<Diff diff={call.diff} />{/if}
  </div>
  {#if call.folder}<p class="folder soft">In the folder <code><Visible text={call.folder} /></code></p>{/if}
  {#if fullHeight > visibleHeight}
    <p class="caution">
      Scroll to read all of it: {count(subject.split("\n").length, "line")}, {count(subject.length, "character")}.
    </p>
  {/if}
  {#if hasHidden(subject)}<p class="caution">It holds invisible characters, shown here by their codes.</p>{/if}

  {#if note === null}
    <div class="row">
      <button class="button large primary" disabled={!armed} onclick={() => answer("allow_once")}>Allow once</button>
      <button class="button large" disabled={!armed} onclick={() => answer("reject_once")}>Deny</button>
      <span class="grow"></span>
      <button class="button large quiet" disabled={!armed} onclick={() => (note = "")}>Deny with a note</button>
    </div>
  {:else}
    <form class="row" onsubmit={sendNote}>
      <input
        class="field"
        aria-label="Note"
        placeholder="Say why, or what to do instead"
        bind:value={note}
        onkeydown={(event) => event.key === "Escape" && (note = null)}
        {@attach (input: HTMLElement) => input.focus()}
      />
      <button class="button large quiet" type="button" onclick={() => (note = null)}>Back</button>
      <button class="button large primary">Deny</button>
    </form>
  {/if}
</div>

<style>
  .approval {
    display: flex;
    flex-direction: column;
    gap: var(--s2);
    min-height: 0;
    padding: var(--s3);
    border: 1px solid var(--accent);
    border-radius: var(--radius-large);
    background: var(--tint);
    box-shadow: var(--lift);
  }

  .head {
    color: var(--accent);
  }

  h2 {
    color: var(--text);
  }

  .reason {
    overflow-wrap: anywhere;
    text-align: right;
  }

  .card {
    display: flex;
    flex-direction: column;
    max-height: 38vh;
  }

  .subject {
    overflow: auto;
    outline-offset: -2px;
  }

  .subject .row {
    padding: var(--s2) var(--s3);
  }

  .bar {
    flex: none;
    max-height: calc(var(--pane) / 4);
    border-bottom: var(--border);
  }

  .folder {
    overflow-wrap: anywhere;
  }

  .caution {
    color: var(--warn);
    font-size: var(--size-detail);
  }
</style>
