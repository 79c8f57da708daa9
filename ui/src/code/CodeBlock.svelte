<!-- A fenced block of code, with a button that copies it. -->
<script lang="ts">
  import CopyButton from "../parts/CopyButton.svelte";
  import Nearby from "../parts/Nearby.svelte";
  import CodeLines from "./CodeLines.svelte";
  import { BLOCK_LINES } from "./diff";

  const { text, info }: { text: string; info: string } = $props();
  const language = $derived(info.split(/[\s,]/)[0] ?? "");
  const parts = $derived.by(() => {
    const lines = text.split("\n");
    return Array.from({ length: Math.ceil(lines.length / BLOCK_LINES) }, (_, index) =>
      lines.slice(index * BLOCK_LINES, (index + 1) * BLOCK_LINES).join("\n"),
    );
  });
</script>

<div class="card">
  {#each parts as part, index (index)}
    <Nearby text={part} {index} count={parts.length}><CodeLines text={part} {language} /></Nearby>
  {/each}
  <CopyButton what="code" place="corner" text={() => text} />
</div>

<style>
  .card {
    position: relative;
    /* Nothing reaches its corners, and clipping to them is slow to draw. */
    overflow: visible;
    padding: var(--s2) var(--s3);
    background: var(--tint);
    font: var(--size-detail) / var(--s5) var(--mono);
    tab-size: 4;
  }
</style>
