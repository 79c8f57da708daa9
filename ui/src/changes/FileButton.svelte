<!-- A changed file in a list. -->
<script lang="ts">
  import type { HTMLButtonAttributes } from "svelte/elements";
  import Counts from "../code/Counts.svelte";
  import type { ChangedFile } from "../protocol/generated";
  import { count } from "../text/format";
  import Path from "../text/Path.svelte";

  const {
    file,
    comments = 0,
    ...attributes
  }: { file: ChangedFile; comments?: number } & HTMLButtonAttributes = $props();
  const KINDS = { created: "new", deleted: "deleted", modified: "" };
  const remark = $derived(KINDS[file.kind] || (file.byCommand ? "by command" : ""));
</script>

<button class="row" {...attributes}>
  <span class="grow"><Path path={file.path} /></span>
  {#if comments}<span class="pill tone-accent" title={count(comments, "comment")}>{comments}</span>{/if}
  {#if remark}<span class="detail figure">{remark}</span>{:else if file.lines}<Counts lines={file.lines} />{/if}
</button>

<style>
  button {
    width: 100%;
    height: var(--control);
    padding: 0 var(--s2);
    border-radius: var(--radius);
  }

  button:hover {
    background: var(--hover);
  }

  button[aria-current="true"] {
    background: var(--selected);
  }
</style>
