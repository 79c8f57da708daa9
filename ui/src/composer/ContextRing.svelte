<!-- How full the model's context window is. -->
<script lang="ts">
  import type { Usage } from "../state/session.svelte";
  import { tokens } from "../text/format";

  const { usage }: { usage: Usage } = $props();
  const percent = $derived(Math.min(100, Math.ceil((100 * usage.used) / Math.max(usage.size, 1))));
</script>

<span
  class="row detail figure"
  role="meter"
  aria-label="Context used"
  aria-valuenow={percent}
  title="{tokens(usage.used)} of {tokens(usage.size)} tokens of context"
>
  <svg viewBox="0 0 16 16" aria-hidden="true">
    <circle cx="8" cy="8" r="6.5" />
    <circle class="used" cx="8" cy="8" r="6.5" pathLength="100" stroke-dasharray="{percent} 100" />
  </svg>
  {percent}%
</span>

<style>
  span {
    gap: var(--s1);
    margin-right: var(--s1);
  }

  svg {
    width: var(--s4);
    height: var(--s4);
    fill: none;
    stroke: var(--line);
    stroke-width: 2.5;
    rotate: -90deg;
  }

  .used {
    stroke: var(--accent);
  }
</style>
