<!-- Fills a pane that is empty, waiting or failed. A short wait shows nothing, so nothing flickers. -->
<script lang="ts">
  import type { Snippet } from "svelte";

  interface Props {
    message: string;
    state?: "empty" | "waiting" | "failed";
    children?: Snippet;
  }

  const { message, state = "empty", children }: Props = $props();
</script>

<div class="placeholder stack {state}" role={state === "failed" ? "alert" : "status"}>
  <p class="row">
    {#if state === "waiting"}<span class="spinner"></span>{/if}{message}
  </p>
  {@render children?.()}
</div>

<style>
  .placeholder {
    flex: 1;
    align-items: center;
    justify-content: center;
    padding: var(--s6);
    color: var(--text-faint);
    text-align: center;
    overflow-wrap: anywhere;
  }

  .waiting {
    animation: appear var(--quick) var(--patience) backwards;
  }

  .failed {
    color: var(--bad);
  }
</style>
