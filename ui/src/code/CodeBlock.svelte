<!-- A fenced block of code, with a button that copies it. -->
<script lang="ts">
  import Icon from "../parts/Icon.svelte";
  import { COPIED_FOR } from "../styles/timings";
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
  let outcome = $state<"Copied" | "Could not copy" | null>(null);

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      outcome = "Copied";
    } catch {
      outcome = "Could not copy";
    }
    setTimeout(() => (outcome = null), COPIED_FOR);
  }
</script>

<div class="card">
  {#each parts as part, index (index)}<CodeLines text={part} {language} />{/each}
  <button class={["button", { square: !outcome }]} aria-label={outcome ?? "Copy code"} onclick={copy}>
    {#if outcome}{outcome}{:else}<Icon name="copy" />{/if}
  </button>
</div>

<style>
  .card {
    position: relative;
    padding: var(--s2) var(--s3);
    background: var(--tint);
  }

  button {
    position: absolute;
    top: var(--s1);
    right: var(--s1);
    opacity: 0;
  }

  .card:hover button,
  button:focus-visible {
    opacity: 1;
  }
</style>
