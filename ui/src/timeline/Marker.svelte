<!-- A prompt, under the checkpoint that was made just before it. -->
<script lang="ts">
  import type { Attachment } from "../protocol/generated";
  import TakeBack from "../restore/TakeBack.svelte";
  import type { Session } from "../state/session.svelte";
  import { clock, count, dollars, percent, tokens } from "../text/format";
  import Bubble from "./Bubble.svelte";
  import type { Reach } from "./reach";
  import type { Checkpoint } from "./rows";

  interface Props {
    session: Session;
    checkpoint: Checkpoint;
    at: number;
    attachments: Attachment[];
    onreach: (reach: Reach | null) => void;
  }

  const { session, checkpoint, at, attachments, onreach }: Props = $props();
  const turn = $derived(session.effects.turn(checkpoint.id));
  const spend = $derived(session.history.spend(checkpoint.number));
  const facts = $derived(
    [
      clock(at, Date.now()),
      turn && `${count(turn.files, "file")} changed`,
      spend && (spend.cost === null ? `${tokens(spend.input + spend.output)} tokens` : dollars(spend.cost)),
      spend?.cached && `${percent(spend.cached, spend.input)} cached`,
    ]
      .filter(Boolean)
      .join(" · "),
  );
</script>

<section role="group" aria-label="Checkpoint {checkpoint.number}">
  <div class="head row">
    <h2 class="figure">Checkpoint {checkpoint.number}</h2>
    <span class="facts detail clip" title={facts}>{facts}</span>
    {#if turn?.undone}<span class="pill">Undone</span>{/if}
    {#if turn?.expired}
      <span class="pill tone-warn" title="Its saved contents were removed to free space">Expired</span>
    {/if}
    <span class="grow"></span>
    <TakeBack {session} {checkpoint} {onreach} />
  </div>
  <Bubble text={checkpoint.prompt} {attachments} />
</section>

<style>
  section {
    padding: var(--s3) 0 var(--s1);
  }

  .head {
    position: relative;
    margin-bottom: var(--s2);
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

  /* Beside the buttons there is room for a digit or two. */
  @container (width < 420px) {
    .head {
      flex-wrap: wrap;
      row-gap: 0;
    }

    .head::before {
      top: calc((var(--control) - var(--s3)) / 2);
    }

    .facts {
      order: 1;
      width: 100%;
    }
  }
</style>
