<!-- Changes that may not be the agent's, with one choice for them all. -->
<script lang="ts">
  import type { Doubt, PlannedFile } from "../protocol/generated";
  import { count } from "../text/format";
  import type { Preview } from "./preview.svelte";

  const { preview, doubt, files }: { preview: Preview; doubt: Doubt; files: PlannedFile[] } = $props();
  const taken = $derived(files.filter((file) => preview.choice(file) !== "keep").length);
  const all = $derived(taken === files.length);
</script>

<div class="group tone-warn">
  <label class="row">
    <input
      type="checkbox"
      aria-label="Take back all that changed during {doubt.command}"
      checked={all}
      indeterminate={taken > 0 && !all}
      disabled={preview.applying}
      onchange={() => preview.choose(files, all ? "keep" : "revert")}
    />
    <code class="grow clip" title={doubt.command}>{doubt.command}</code>
    <span class="figure">{count(files.length, "file")} to check</span>
  </label>
  <p class="soft">{doubt.why}</p>
</div>

<style>
  .group {
    margin: var(--s1) 0;
    padding: var(--s2) var(--s3);
    border-radius: var(--radius);
    font-size: var(--size-detail);
  }

  code {
    color: var(--text);
  }

  p {
    padding-left: var(--s6);
    overflow-wrap: anywhere;
  }
</style>
