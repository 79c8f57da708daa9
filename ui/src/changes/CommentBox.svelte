<!-- A comment under its line, to read or to write. Each letter is kept at once. -->
<script lang="ts">
  import { untrack } from "svelte";
  import Icon from "../parts/Icon.svelte";
  import Visible from "../text/Visible.svelte";
  import { samePlace, type Place } from "./comments.svelte";
  import type { Reviewing } from "./reviewing.svelte";

  /** With `quoted`, it stands apart from its line, and so shows that. */
  const { reviewing, place, quoted = false }: { reviewing: Reviewing; place: Place; quoted?: boolean } = $props();
  const { comments } = $derived(reviewing.session.draft);
  const text = $derived(comments.at(place)?.text ?? "");
  const writing = $derived(!!reviewing.commenting && samePlace(reviewing.commenting, place));
  let box: HTMLElement;

  function leave(): void {
    const line = [...(box.previousElementSibling?.querySelectorAll<HTMLElement>(".number") ?? [])].at(-1);
    (line ?? box.closest("dialog"))?.focus({ preventScroll: true });
    reviewing.commenting = null;
  }

  function remove(): void {
    leave();
    comments.write(place, "");
  }

  function pressed(event: KeyboardEvent): void {
    if (event.key !== "Escape" && (event.key !== "Enter" || event.shiftKey)) return;
    event.preventDefault();
    leave();
  }
</script>

<div class="comment" role="group" aria-label="Comment on line {place.line}" bind:this={box}>
  {#if quoted}<code class="detail clip">{place.line}: <Visible text={place.code.trim()} /></code>{/if}
  <div class="row">
    {#if writing}
      <textarea
        class="field"
        aria-label="Your comment"
        placeholder="What should change here?"
        rows={Math.min(Math.max(text.split("\n").length, 2), 8)}
        oninput={({ currentTarget }) => comments.write(place, currentTarget.value)}
        onkeydown={pressed}
        {@attach (field: HTMLTextAreaElement) =>
          untrack(() => {
            field.value = text;
            field.focus();
          })}></textarea>
      <button class="button" onclick={leave}>Done</button>
    {:else}
      <p class="grow">{text}</p>
      <button class="button quiet square" aria-label="Edit the comment" onclick={() => (reviewing.commenting = place)}>
        <Icon name="pencil" />
      </button>
    {/if}
    <button class="button quiet square" aria-label="Delete the comment" onclick={remove}><Icon name="trash" /></button>
  </div>
</div>

<style>
  .comment {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    max-width: var(--column);
    margin: var(--s2) var(--s3);
    padding: var(--s1) var(--s1) var(--s1) var(--s3);
    border: var(--border);
    border-left: 3px solid var(--accent);
    border-radius: var(--radius);
    background: var(--raised);
  }

  .row {
    gap: var(--s1);
  }

  textarea {
    margin: var(--s1) var(--s1) var(--s1) 0;
  }

  p {
    overflow-wrap: anywhere;
    white-space: pre-wrap;
  }
</style>
