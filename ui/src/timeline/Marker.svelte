<!-- A prompt, under the checkpoint that was made just before it. -->
<script lang="ts">
  import TakeBack from "../restore/TakeBack.svelte";
  import type { Session } from "../state/session.svelte";
  import { clock, count } from "../text/format";
  import type { Reach } from "./reach";
  import type { Checkpoint } from "./rows";

  interface Props {
    session: Session;
    checkpoint: Checkpoint;
    onreach: (reach: Reach | null) => void;
  }

  const { session, checkpoint, onreach }: Props = $props();
  const turn = $derived(session.effects.turn(checkpoint.id));
</script>

<section aria-label="Checkpoint {checkpoint.number}">
  <div class="head row">
    <h2 class="figure">Checkpoint {checkpoint.number}</h2>
    <span class="detail clip">
      {clock(checkpoint.at, Date.now())}{turn ? ` · ${count(turn.files, "file")} changed` : ""}
    </span>
    {#if turn?.undone}<span class="pill">Undone</span>{/if}
    {#if turn?.expired}
      <span class="pill tone-warn" title="Its saved contents were removed to free space">Expired</span>
    {/if}
    <span class="grow"></span>
    <TakeBack {session} {checkpoint} {onreach} />
  </div>
  <p class="prompt">{checkpoint.prompt}</p>
</section>

<style>
  section {
    padding: var(--s3) 0 var(--s1);
  }

  .head {
    position: relative;
    font-size: var(--size-detail);
  }

  .head::before {
    position: absolute;
    left: var(--rope);
    width: var(--s3);
    height: var(--s3);
    border: 2px solid var(--accent);
    border-radius: 50%;
    background: var(--page);
    content: "";
    translate: -50%;
  }

  .prompt {
    max-height: var(--pane);
    margin-top: var(--s2);
    padding: var(--s2) var(--s3);
    overflow: auto;
    border: var(--border);
    border-radius: var(--radius-card);
    background: var(--quote);
    font-size: var(--size-prose);
    overflow-wrap: anywhere;
    white-space: pre-wrap;
  }
</style>
