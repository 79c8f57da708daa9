<!-- The field for find in session, with the count of its matches. -->
<script lang="ts">
  import { untrack } from "svelte";
  import Icon from "../parts/Icon.svelte";
  import type { Session } from "../state/session.svelte";
  import { FIND_DELAY } from "../styles/timings";

  const { session, onclose }: { session: Session; onclose: () => void } = $props();
  const { find } = untrack(() => session);
  const tally = $derived.by(() => {
    if (find.problem) return find.problem;
    if (!find.searched) return "";
    return find.total > 0 ? `${(find.position + 1).toLocaleString()} of ${find.total.toLocaleString()}` : "No matches";
  });

  $effect(() => {
    // A turn's end and a restore change what there is to find.
    // eslint-disable-next-line @typescript-eslint/no-unused-expressions -- read only to be run again
    [find.query, session.busy, session.replays];
    const timer = setTimeout(() => void find.search(), FIND_DELAY);
    return () => clearTimeout(timer);
  });

  function takeFocus(field: HTMLInputElement): void {
    if (!find.opened) return;
    field.focus();
    field.select();
  }

  function close(): void {
    find.opened = 0;
    onclose();
  }
</script>

<!-- svelte-ignore a11y_no_noninteractive_element_interactions (Escape closes it from any of its controls) -->
<div class="find row" role="search" aria-label="In this session" onkeydown={({ key }) => key === "Escape" && close()}>
  <Icon name="search" />
  <input
    class="grow"
    aria-label="Find in session"
    placeholder="Find in this session"
    spellcheck="false"
    bind:value={find.query}
    onkeydown={({ key, shiftKey }) => key === "Enter" && find.step(shiftKey ? -1 : 1)}
    {@attach takeFocus}
  />
  <span class="tally detail clip" role="status">{tally}</span>
  {#each [["Older match", "up", 1] as const, ["Newer match", "down", -1] as const] as [name, icon, by] (by)}
    <button
      class="button quiet square"
      aria-label={name}
      title={name}
      disabled={!find.total}
      onclick={() => find.step(by)}
    >
      <Icon name={icon} />
    </button>
  {/each}
  <button class="button quiet square" aria-label="Close find" title="Close" onclick={close}>
    <Icon name="close" />
  </button>
</div>

<style>
  .find {
    flex: none;
    gap: var(--s1);
    padding: var(--s1) var(--s3) var(--s1) var(--s5);
    border-bottom: var(--border);
    background: var(--tint);
    color: var(--text-faint);
  }

  .find:has(input:focus) {
    border-color: var(--accent);
  }

  input {
    height: var(--control);
    padding-left: var(--s1);
    outline: none;
    color: var(--text);
  }

  .tally {
    padding: 0 var(--s2);
    font-variant-numeric: tabular-nums;
  }
</style>
