<!-- The panel's Specs tab: every spec, or the one that is open. -->
<script lang="ts">
  import type { Session } from "../state/session.svelte";
  import { shown } from "./actions";
  import SpecList from "./SpecList.svelte";
  import SpecView from "./SpecView.svelte";

  const { session }: { session: Session } = $props();
  const name = $derived(shown.get(session.folder));
  let tab = $state<HTMLElement>();

  /** The button that was pressed goes away, so the focus needs a new home. */
  function go(next: string | undefined): void {
    if (next === undefined) shown.delete(session.folder);
    else shown.set(session.folder, next);
    tab?.focus();
  }
</script>

<div class="specs" tabindex="-1" bind:this={tab}>
  {#each name === undefined ? [] : [name] as open (open)}
    <SpecView {session} name={open} onback={() => go(undefined)} />
  {:else}
    <SpecList {session} onopen={go} />
  {/each}
</div>

<style>
  .specs {
    display: flex;
    flex-direction: column;
    height: 100%;
  }
</style>
