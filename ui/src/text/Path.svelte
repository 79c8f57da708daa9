<!-- A path on one line. When room is short, its folders give way before its name. -->
<script lang="ts">
  import Visible from "./Visible.svelte";

  const { path }: { path: string } = $props();
  const cut = $derived(path.lastIndexOf("/", path.length - 2) + 1);
</script>

<code title={path}>
  <span class="clip folders"><Visible text={path.slice(0, cut)} /></span><span class="clip name">
    <Visible text={path.slice(cut)} />
  </span>
</code>

<style>
  code {
    display: flex;
    min-width: 0;
  }

  .folders {
    color: var(--text-soft);
  }

  .name {
    flex: none;
    max-width: 100%;
  }
</style>
