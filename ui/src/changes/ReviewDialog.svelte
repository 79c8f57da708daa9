<!-- The diffs of a command, a turn or a whole session. -->
<script lang="ts">
  import DiffPane from "../code/DiffPane.svelte";
  import Dialog from "../parts/Dialog.svelte";
  import Icon from "../parts/Icon.svelte";
  import Split from "../parts/Split.svelte";
  import VirtualList from "../parts/VirtualList.svelte";
  import { call } from "../protocol/client";
  import type { ChangedFile } from "../protocol/generated";
  import { useApp } from "../state/context";
  import type { Review } from "../state/dialogs";
  import type { Session } from "../state/session.svelte";
  import { count, grouped } from "../text/format";
  import { stepped } from "../text/keys";
  import FileButton from "./FileButton.svelte";

  const { session, review }: { session: Session; review: Review } = $props();
  const app = useApp();

  let files = $state<{ focus: (index: number, selector: string) => Promise<void> }>();
  let path = $derived(review.first ?? review.files[0]?.path ?? "");
  const diff = $derived(call(app.host, "_belay/changes/diff", { sessionId: session.id, path, ...review.over }));
  const listed = $derived(count(review.files.length, "file"));

  function pressed(event: KeyboardEvent, index: number): void {
    const next = stepped(event.key, index, review.files.length);
    if (next === null) return;
    event.preventDefault();
    path = review.files[next]?.path ?? path;
    void files?.focus(next, "button");
  }

  function takeBack(): void {
    const { checkpointId } = review.over;
    app.dialog = { kind: "restore", session, target: { path, checkpointId, scope: checkpointId ? "turn" : "files" } };
  }
</script>

<Dialog
  size="wide"
  title={review.title}
  summary={review.unlisted ? `The first ${listed}; ${grouped(review.unlisted)} more are under Changes.` : listed}
>
  <Split>
    {#snippet list()}
      <VirtualList
        bind:this={files}
        items={review.files}
        label="Files"
        key={(file: ChangedFile) => file.path}
        estimate={() => 28}
        padding={8}
      >
        {#snippet item(file: ChangedFile, index: number)}
          <div class="entry">
            <FileButton
              {file}
              aria-current={file.path === path}
              onclick={() => (path = file.path)}
              onkeydown={(event: KeyboardEvent) => pressed(event, index)}
            />
          </div>
        {/snippet}
      </VirtualList>
    {/snippet}
    {#snippet pane()}
      <DiffPane {path} {diff}>
        {#snippet aside()}
          {#if !review.over.toolCallId}
            <button class="button" onclick={takeBack}><Icon name="undo" size={13} />Take back this file</button>
          {/if}
        {/snippet}
      </DiffPane>
    {/snippet}
  </Split>
</Dialog>

<style>
  .entry {
    padding: 0 var(--s2);
  }
</style>
