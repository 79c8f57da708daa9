<!-- The diffs of a command, a turn or a whole session, and all that can be done about them. -->
<script lang="ts">
  import { untrack } from "svelte";
  import Banner from "../parts/Banner.svelte";
  import Dialog from "../parts/Dialog.svelte";
  import Icon from "../parts/Icon.svelte";
  import Placeholder from "../parts/Placeholder.svelte";
  import Segments from "../parts/Segments.svelte";
  import RestoreDialog from "../restore/RestoreDialog.svelte";
  import { sendComments } from "../session/actions";
  import { useApp } from "../state/context";
  import type { Review } from "../state/dialogs";
  import type { Session } from "../state/session.svelte";
  import { count } from "../text/format";
  import CommitDialog from "./CommitDialog.svelte";
  import { Committing } from "./committing.svelte";
  import FileList from "./FileList.svelte";
  import FilePane from "./FilePane.svelte";
  import { Reviewing } from "./reviewing.svelte";
  import type { Layout } from "./rows";
  import ScopeChoice from "./ScopeChoice.svelte";

  const { session, review }: { session: Session; review: Review } = $props();
  const app = useApp();
  const reviewing = untrack(() => new Reviewing(app.host, session, review));
  const committing = untrack(() => new Committing(app.host, session));
  const LAYOUTS: [Layout, string][] = [
    ["unified", "Unified"],
    ["split", "Side by side"],
  ];

  const touch = matchMedia("(pointer: coarse)").matches;

  let commits = $state(false);
  let pane = $state<{ step: (by: 1 | -1) => void }>();
  const comments = $derived(session.draft.comments.all.length);
  const close = (): void => void (app.dialog = null);

  function stepFile(by: 1 | -1): void {
    const { listed, path } = reviewing;
    const next = listed[listed.findIndex((file) => file.path === path) + by];
    if (next) void reviewing.show(next.path);
  }

  const KEYS: Partial<Record<string, () => void>> = {
    j: () => stepFile(1),
    k: () => stepFile(-1),
    n: () => pane?.step(1),
    p: () => pane?.step(-1),
  };

  function pressed(event: KeyboardEvent): void {
    const typing = event.target instanceof Element && event.target.matches("textarea, select, [type=search]");
    const covered = commits || reviewing.previewing;
    if (!typing && !covered && !event.ctrlKey && !event.metaKey && !event.altKey) KEYS[event.key]?.();
  }

  function send(): void {
    sendComments(session);
    close();
  }

  function commit(): void {
    commits = true;
    void committing.open(reviewing.files?.map((file) => file.path) ?? []);
  }

  $effect(() => {
    // The session's own list is read again whenever its files move.
    if (session.effects.changes || session.link === "open") untrack(() => void reviewing.refresh());
  });
</script>

<!-- The user may be back from their editor. -->
<svelte:window onkeydown={pressed} onfocus={() => reviewing.show(reviewing.path)} />

<Dialog size="full" title="Review">
  {#snippet controls()}
    <ScopeChoice {reviewing} {review} />
    <Segments
      label="Layout"
      options={LAYOUTS}
      value={reviewing.layout}
      onchange={(to: Layout) => reviewing.setLayout(to)}
    />
  {/snippet}

  <div class="review">
    {#if reviewing.filesProblem}
      <Placeholder state="failed" message={reviewing.filesProblem}>
        <button class="button" onclick={() => reviewing.refresh()}>Try again</button>
      </Placeholder>
    {:else if !reviewing.files}
      <Placeholder state="waiting" message="Finding the changes…" />
    {:else if reviewing.files.length === 0}
      <Placeholder message="No changes are left here to review." />
    {:else}
      <FileList {reviewing} />
      <FilePane {reviewing} bind:this={pane} />
    {/if}
  </div>
  {#if reviewing.task.problem}
    <div class="problem">
      <Banner message={reviewing.task.problem} ondismiss={() => (reviewing.task.problem = null)} />
    </div>
  {/if}

  {#snippet footer()}
    <div class="row grow" role="status">
      {#if reviewing.taken}
        <span class="soft clip">Took back {reviewing.taken.what}</span>
        <button class="button" onclick={() => reviewing.bringBack()}><Icon name="redo" size={13} />Redo</button>
      {:else}
        <span class="detail">
          {#if touch}Tap a line’s number to comment.
          {:else}Click a line’s number to comment. J and K step through files, N and P through changes.{/if}
        </span>
      {/if}
    </div>
    <button class="button large" onclick={close}>Close</button>
    {#if app.host.offers("_belay/commit/make")}
      <button class={["button large", { primary: !comments }]} onclick={commit}>Commit…</button>
    {/if}
    {#if comments}
      <button class="button large primary" disabled={session.link !== "open"} onclick={send}>
        <Icon name="up" size={12} />{session.busy ? "Steer with" : "Send"}
        {count(comments, "comment")}
      </button>
    {/if}
  {/snippet}
</Dialog>

{#if reviewing.previewing}
  <RestoreDialog {session} target={reviewing.previewing} onclose={() => (reviewing.previewing = null)} />
{:else if commits}
  <CommitDialog {committing} onclose={() => (commits = false)} oncommitted={close} />
{/if}

<style>
  .review {
    display: flex;
    flex: 1;
    min-height: 0;
    border-top: var(--border);
  }

  .problem {
    padding: var(--s2);
    border-top: var(--border);
  }

  @media (width < 860px) {
    .review {
      flex-direction: column;
    }
  }
</style>
