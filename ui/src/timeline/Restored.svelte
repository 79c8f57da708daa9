<!-- Where a Restore, Undo or Redo happened, with what it dropped and the way back. -->
<script lang="ts">
  import Icon from "../parts/Icon.svelte";
  import type { RestoreMarker } from "../protocol/generated";
  import { useApp } from "../state/context";
  import type { Target } from "../state/dialogs";
  import type { Session } from "../state/session.svelte";
  import { clock, count } from "../text/format";
  import QuietLine from "./QuietLine.svelte";

  interface Props {
    session: Session;
    marker: RestoreMarker;
    open?: boolean;
    ontoggle: (open: boolean) => void;
  }

  const { session, marker, open, ontoggle }: Props = $props();
  const app = useApp();
  const isRedo = $derived(marker.title.startsWith("Redo"));

  function preview(target: Target): void {
    app.dialog = { kind: "restore", session, target };
  }

  function revisit(): void {
    const { checkpointId, revisitScope: scope, conflicts } = marker;
    // With no checkpoint, it was one file that was taken back.
    preview(checkpointId === null ? { scope, path: conflicts[0] } : { scope, checkpointId });
  }
</script>

<section aria-label={marker.title}>
  <div class="head row">
    <span class="knot"><Icon name="restore" size={12} /></span>
    <h2 class="clip">{marker.title}</h2>
    <span class="detail figure">
      {clock(marker.at, Date.now())}{marker.files ? ` · ${count(marker.files, "file")}` : ""}
    </span>
    <span class="dashes grow"></span>
    <button class="button" disabled={session.link !== "open"} onclick={() => preview({ restoreId: marker.restoreId })}>
      {#if isRedo}<Icon name="undo" size={13} />Take back{:else}<Icon name="redo" size={13} />Redo{/if}
    </button>
  </div>
  {#if marker.dropped.length > 0}
    <QuietLine icon="branch" label="{count(marker.dropped.length, 'turn')} dropped here" {open} {ontoggle}>
      {#each marker.dropped as prompt, index (index)}<p class="clip" title={prompt}>{prompt}</p>{/each}
    </QuietLine>
  {/if}
  {#if marker.conflicts.length > 0}
    <QuietLine
      icon="alert"
      label="{count(marker.conflicts.length, 'conflict')} left"
      subject={marker.conflicts.slice(0, 5).join(", ")}
    >
      {#snippet aside()}
        {#if marker.checkpointId !== null || marker.conflicts.length === 1}
          <button class="link figure" onclick={revisit}>Revisit</button>
        {/if}
      {/snippet}
    </QuietLine>
  {/if}
</section>

<style>
  section {
    padding: var(--s3) 0 var(--s1);
  }

  .head {
    position: relative;
    font-size: var(--size-detail);
  }

  .knot {
    position: absolute;
    left: var(--rope);
    padding: var(--s1);
    border-radius: 50%;
    background: var(--accent-wash);
    color: var(--accent);
    translate: -50%;
  }

  .dashes {
    border-top: 1px dashed var(--line-strong);
  }
</style>
