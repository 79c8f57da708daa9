<!-- What checkpoints cover. It claims nothing that the harness has not reported. -->
<script lang="ts">
  import { isOutside } from "../parts/popup";
  import type { Coverage } from "../protocol/generated";
  import { count } from "../text/format";
  import Uncovered from "../restore/Uncovered.svelte";

  const { coverage }: { coverage: Coverage } = $props();
  let open = $state(false);
  let root = $state<HTMLElement>();

  const look = $derived.by(() => {
    const files = count(coverage.files, "file");
    const promise = "What the agent does to these files, with an edit or a command, can be taken back.";
    return {
      capturing: {
        tone: "",
        label: `Capturing… ${files}`,
        about: "Belay is saving this folder as it is now. Commands wait until it is done.",
      },
      full: {
        tone: "tone-good",
        label: coverage.files > 0 ? `Checkpoints cover ${files}` : "Checkpoints are on",
        about: promise,
      },
      partial: { tone: "tone-warn", label: `Checkpoints cover ${files}, not all`, about: promise },
      reduced: {
        tone: "tone-warn",
        label: "Checkpoints cover edits only",
        about: "Edits can be taken back. What a command does may not be.",
      },
      failed: {
        tone: "tone-bad",
        label: "Checkpoints failed",
        about: "This folder could not be saved, so what a command does may not be taken back.",
      },
    }[coverage.state];
  });

  function closeUnlessInside(event: Event): void {
    if (isOutside(event, root)) open = false;
  }
</script>

<svelte:window
  onpointerdown={closeUnlessInside}
  onfocusin={closeUnlessInside}
  onkeydown={(event: KeyboardEvent) => event.key === "Escape" && (open = false)}
/>

<div class="badge" bind:this={root}>
  <button class="pill figure {look.tone}" aria-expanded={open} onclick={() => (open = !open)}>
    {#if coverage.state === "capturing"}<span class="spinner"></span>{/if}{look.label}
  </button>
  {#if open}
    <section class="card stack" aria-label="Coverage">
      <p>{look.about}</p>
      {#if coverage.reason}<p class="soft">{coverage.reason}</p>{/if}
      <Uncovered uncovered={coverage.uncovered} />
    </section>
  {/if}
</div>

<style>
  .badge {
    position: relative;
    display: flex;
  }

  section {
    position: absolute;
    top: calc(100% + var(--s2));
    right: 0;
    z-index: 2;
    width: var(--pane);
    max-height: 70vh;
    padding: var(--s3) var(--s4);
    overflow: auto;
    background: var(--raised);
    box-shadow: var(--float);
    overflow-wrap: anywhere;
  }
</style>
