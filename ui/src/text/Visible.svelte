<!-- Text with nothing hidden in it: invisible and direction-changing characters are drawn by name. -->
<script lang="ts">
  import { reveal } from "./invisible";

  const { text }: { text: string } = $props();
</script>

{#each reveal(text) as piece, index (index)}{#if piece.hidden}<span class="tone-warn" title="An invisible character">
      {piece.text}
    </span>{:else}{piece.text}{/if}{/each}

<style>
  span {
    margin: 0 1px;
    padding: 0 var(--s0);
    border: 1px solid;
    border-radius: var(--radius-small);
    font-size: var(--size-pill);
  }
</style>
