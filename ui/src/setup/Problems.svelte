<!-- What is wrong in some files: where, and why. -->
<script lang="ts">
  import type { SetupProblem } from "../protocol/generated";
  import type { Session } from "../state/session.svelte";
  import { grouped } from "../text/format";
  import Quoted from "../text/Quoted.svelte";
  import FileLink from "./FileLink.svelte";

  const { session, problems }: { session: Session; problems: SetupProblem[] } = $props();
  const FIRST = 10;
  let whole = $state(false);
</script>

{#each whole ? problems : problems.slice(0, FIRST) as { path, line, cause }, index (index)}
  <div class="tone-warn">
    <FileLink {session} {path} {line} />
    <p><Quoted text={cause} /></p>
  </div>
{/each}
{#if !whole && problems.length > FIRST}
  <button class="link detail" onclick={() => (whole = true)}>Show all {grouped(problems.length)} problems</button>
{/if}

<style>
  div {
    padding: var(--s1) var(--s2);
    border-radius: var(--radius);
  }

  p {
    color: var(--text);
    font-size: var(--size-detail);
    overflow-wrap: anywhere;
  }
</style>
