<!-- Says how a call ended, unless it ended well. -->
<script lang="ts">
  import { mishap } from "./calls";
  import type { Call } from "./rows";

  const { call }: { call: Call } = $props();
  const ending = $derived(mishap(call));
</script>

{#if ending}<span class={["pill", { "tone-bad": ending.bad }]}>{ending.label}</span>{/if}
