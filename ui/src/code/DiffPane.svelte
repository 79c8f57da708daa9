<!-- A file's diff as it is fetched, under a bar that names the file. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import Placeholder from "../parts/Placeholder.svelte";
  import { messageOf } from "../protocol/client";
  import type { FileDiff } from "../protocol/generated";
  import Path from "../text/Path.svelte";
  import Diff from "./Diff.svelte";

  interface Props {
    path: string;
    diff: Promise<FileDiff>;
    aside: Snippet;
    children?: Snippet;
  }

  const { path, diff, aside, children }: Props = $props();
</script>

<div class="bar row">
  <div class="grow"><Path {path} /></div>
  {@render aside()}
</div>
{@render children?.()}
{#key diff}
  {#await diff}
    <Placeholder state="waiting" message="Comparing…" />
  {:then loaded}
    <Diff diff={loaded} />
  {:catch error}
    <Placeholder state="failed" message={messageOf(error)} />
  {/await}
{/key}

<style>
  .bar {
    flex: none;
    height: var(--s10);
    padding: 0 var(--s3);
    border-bottom: var(--border);
    background: var(--tint);
  }
</style>
