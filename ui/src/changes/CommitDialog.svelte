<!-- Chooses the files of a commit, and its message. -->
<script lang="ts">
  import Banner from "../parts/Banner.svelte";
  import Dialog from "../parts/Dialog.svelte";
  import Placeholder from "../parts/Placeholder.svelte";
  import VirtualList from "../parts/VirtualList.svelte";
  import type { UncommittedFile } from "../protocol/generated";
  import { count } from "../text/format";
  import Path from "../text/Path.svelte";
  import type { Committing } from "./committing.svelte";

  interface Props {
    committing: Committing;
    onclose: () => void;
    oncommitted: () => void;
  }

  const { committing, onclose, oncommitted }: Props = $props();
  const { status, chosen, listing, drafting, making, session } = $derived(committing);
  const files = $derived(status?.files ?? []);
  const ready = $derived(chosen.size > 0 && committing.message.trim() !== "" && !making.busy && !session.busy);
  const KINDS = { created: "new", deleted: "deleted", modified: "" };

  async function make(): Promise<void> {
    if (ready && (await committing.make())) oncommitted();
  }

  function pressed(event: KeyboardEvent): void {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) void make();
  }
</script>

<Dialog
  size="medium"
  title={status?.branch ? `Commit to ${status.branch}` : "Commit"}
  summary="The chosen files go in whole, as they are now. Whatever else you have staged stays staged."
  locked={making.busy}
  {onclose}
>
  {#if listing.problem}
    <Placeholder state="failed" message={listing.problem}>
      <button class="button" onclick={() => committing.open()}>Try again</button>
    </Placeholder>
  {:else if !status}
    <Placeholder state="waiting" message="Asking git…" />
  {:else if files.length === 0}
    <Placeholder message="Everything in this project is committed." />
  {:else}
    <fieldset class="card" aria-label="Files" disabled={making.busy}>
      <label class="all row">
        <input
          type="checkbox"
          checked={chosen.size === files.length}
          indeterminate={chosen.size > 0 && chosen.size < files.length}
          onchange={({ currentTarget }) =>
            committing.choose(
              files.map(({ path }) => path),
              currentTarget.checked,
            )}
        />
        <span class="soft">{chosen.size} of {count(files.length, "uncommitted file")}</span>
      </label>
      <VirtualList
        items={files}
        label="Uncommitted files"
        key={(file: UncommittedFile) => file.path}
        estimate={() => 28}
      >
        {#snippet item({ path, kind, staged, private: secret }: UncommittedFile)}
          <label class="row">
            <input
              type="checkbox"
              aria-label={path}
              checked={chosen.has(path)}
              onchange={({ currentTarget }) => committing.choose([path], currentTarget.checked)}
            />
            <span class="grow"><Path {path} /></span>
            {#if secret}<span class="pill tone-warn" title="The agent may not read it unasked">
                May hold secrets
              </span>{/if}
            {#if staged}<span class="pill">Staged</span>{/if}
            <span class="detail figure">{KINDS[kind]}</span>
          </label>
        {/snippet}
      </VirtualList>
    </fieldset>
    <textarea
      class="field"
      rows="6"
      aria-label="Commit message"
      placeholder={drafting.busy ? "Drafting a message…" : "Commit message"}
      readonly={making.busy}
      bind:value={committing.message}
      onkeydown={pressed}></textarea>
    {#if making.problem}
      <Banner message={making.problem} />
    {:else if session.busy}
      <Banner tone="plain" message="The agent is still working. You can commit when its turn has ended." />
    {:else if drafting.problem}
      <Banner tone="warn" message="No message was drafted. {drafting.problem}" />
    {/if}
  {/if}

  {#snippet footer()}
    {#if files.length > 0}
      <button
        class="button large quiet"
        disabled={chosen.size === 0 || drafting.busy || making.busy}
        onclick={() => committing.draft()}
      >
        {committing.message ? "Draft again" : "Draft a message"}
      </button>
    {/if}
    {#if drafting.busy}<span class="spinner" role="img" aria-label="Drafting"></span>{/if}
    <span class="grow"></span>
    {#if making.busy}<span class="spinner" role="img" aria-label="Committing"></span>{/if}
    <button class="button large" disabled={making.busy} onclick={onclose}>Cancel</button>
    <button class="button large primary" disabled={!ready} onclick={make}>Commit {count(chosen.size, "file")}</button>
  {/snippet}
</Dialog>

<style>
  fieldset {
    display: flex;
    flex: none;
    flex-direction: column;
    min-width: 0;
    max-height: 30vh;
    padding: 0;
  }

  label {
    flex: none;
    height: var(--control);
    padding: 0 var(--s3);
  }

  .all {
    height: var(--control-large);
    border-bottom: var(--border);
    background: var(--tint);
  }

  textarea {
    flex: none;
    padding-block: var(--s2);
  }
</style>
