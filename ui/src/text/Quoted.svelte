<!-- One of the harness's sentences, with what it puts in backticks drawn as code. -->
<script lang="ts">
  import Visible from "./Visible.svelte";

  const { text }: { text: string } = $props();
</script>

{#each text.split(/`([^`]+)`/) as piece, index (index)}{#if index % 2}<code>
      <Visible text={piece} />
    </code>{:else}<Visible text={piece} />{/if}{/each}
