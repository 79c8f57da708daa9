<!-- A checkpoint's Undo, Rewind and Restore. -->
<script lang="ts">
  import { onDestroy } from "svelte";
  import { openReview } from "../changes/open";
  import Icon from "../parts/Icon.svelte";
  import type { IconName } from "../parts/icons";
  import { useApp } from "../state/context";
  import type { OpenDialog } from "../state/dialogs";
  import type { Session } from "../state/session.svelte";
  import type { Reach } from "../timeline/reach";
  import type { Checkpoint } from "../timeline/rows";

  interface Props {
    session: Session;
    checkpoint: Checkpoint;
    onreach?: (reach: Reach | null) => void;
  }

  const { session, checkpoint, onreach }: Props = $props();
  const app = useApp();
  const turn = $derived(session.effects.turn(checkpoint.id));
  let reaching = false;

  function restore(scope: "all" | "turn"): OpenDialog {
    return { kind: "restore", session, target: { checkpointId: checkpoint.id, scope } };
  }

  function reach(onward: boolean): void {
    reaching = true;
    onreach?.({ turn: checkpoint.number, onward });
  }

  function leave(): void {
    if (reaching) onreach?.(null);
    reaching = false;
  }

  onDestroy(leave);
</script>

{#snippet action(icon: IconName, text: string, label: string, hint: string, dialog: OpenDialog)}
  {const onward = $derived(icon !== "undo")}
  <button
    class={["button", { quiet: icon !== "restore" }]}
    aria-label={label}
    title={app.dialog ? undefined : hint}
    disabled={session.link !== "open"}
    onpointerenter={() => reach(onward)}
    onpointerleave={leave}
    onkeyup={(event) => event.key === "Tab" && reach(onward)}
    onblur={leave}
    onclick={() => {
      leave();
      app.dialog = dialog;
    }}
  >
    <Icon name={icon} size={13} /><span>{text}</span>
  </button>
{/snippet}

{#if app.host.offers("_belay/restore/apply")}
  <div class="row">
    {#if turn && !turn.expired && app.host.offers("_belay/changes/files")}
      <button
        class="button quiet"
        aria-label="Review turn {checkpoint.number}"
        onclick={() => openReview(app, session, { over: { checkpointId: checkpoint.id } })}
      >
        <Icon name="file" size={13} /><span>Review</span>
      </button>
    {/if}
    {#if turn && !turn.undone && !turn.expired}
      {@render action(
        "undo",
        "Undo",
        `Undo turn ${checkpoint.number}`,
        "Take back this turn’s files, and keep later turns",
        restore("turn"),
      )}
    {/if}
    {#if app.host.offers("_belay/session/rewind")}{@render action(
        "branch",
        "Rewind",
        `Rewind to checkpoint ${checkpoint.number}`,
        "Branch a new session from here; files stay",
        { kind: "rewind", session, checkpoint },
      )}{/if}
    {@render action(
      "restore",
      "Restore",
      `Restore to checkpoint ${checkpoint.number}`,
      "Take back everything from here on",
      restore("all"),
    )}
  </div>
{/if}

<style>
  .row {
    flex: none;
    gap: var(--s1);
  }

  @container (width < 560px) {
    .quiet span {
      display: none;
    }
  }
</style>
