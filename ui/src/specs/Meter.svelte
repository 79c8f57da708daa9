<!-- How many of a spec's tasks are done, as a bar. The figures stand beside it. -->
<script lang="ts">
  const { done, total }: { done: number; total: number } = $props();
</script>

<span class="meter"><span style:width="{total > 0 ? (done / total) * 100 : 0}%"></span></span>

<style>
  .meter {
    display: flex;
    flex: none;
    height: var(--s1);
    overflow: hidden;
    border-radius: var(--radius-small);
    background: var(--selected);
  }

  .meter span {
    background: var(--good);
  }
</style>
