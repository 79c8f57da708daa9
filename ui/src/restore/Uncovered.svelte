<!-- What no checkpoint holds, and why. -->
<script lang="ts">
  import type { Uncovered } from "../protocol/generated";
  import { count } from "../text/format";

  const { uncovered }: { uncovered: Uncovered[] } = $props();
  const MOST = 100;
</script>

<div class="detail">
  <h3 class="soft">Not covered</h3>
  <ul class="plain">
    {#each uncovered.slice(0, MOST) as { path, reason }, index (index)}
      <li><code class="soft">{path}</code> ({reason})</li>
    {/each}
    {#if uncovered.length > MOST}<li>{count(uncovered.length - MOST, "more path")}</li>{/if}
    <li>Git history, and what a command does outside this folder</li>
  </ul>
</div>

<style>
  li {
    line-height: var(--s5);
    overflow-wrap: anywhere;
  }
</style>
