<!-- A stretch of something long. Far from the view only its plain text stands here, for find and screen readers. -->
<script lang="ts">
  import { flushSync, untrack, type Snippet } from "svelte";

  interface Props {
    text: string;
    /** Its place among the stretches of the whole, and how many those are. */
    index: number;
    count: number;
    children: Snippet;
  }

  const { text, index, count, children }: Props = $props();
  /** A whole of no more stretches is always drawn. Of a longer one, this many at the end are drawn at once. */
  const FEW = 3;

  const long = $derived(count > FEW);
  let near = $state(untrack(() => index >= count - FEW));
  /** The room that it took when it was last drawn. */
  let room = $state.raw<{ text: string; height: number } | null>(null);

  function watch(node: HTMLElement): () => void {
    const root = scrollerOf(node);
    const observer = new IntersectionObserver(
      (entries) => {
        const wanted = entries.at(-1)?.isIntersecting ?? near;
        if (wanted === near) return;
        const { height, bottom } = node.getBoundingClientRect();
        if (!wanted && isInUse(node)) return;
        room = wanted ? null : { text, height };
        near = wanted;
        if (!wanted || !root || bottom > root.getBoundingClientRect().bottom) return;
        // What is below it stays where the reader has it.
        flushSync();
        const growth = node.getBoundingClientRect().height - height;
        if (Math.abs(growth) >= 1) root.scrollTop += growth;
      },
      { root, rootMargin: "75% 0px" },
    );
    observer.observe(node);
    return () => observer.disconnect();
  }

  function isInUse(node: HTMLElement): boolean {
    const selection = getSelection();
    return node.contains(document.activeElement) || (selection?.type === "Range" && selection.containsNode(node, true));
  }

  function scrollerOf({ parentElement: parent }: HTMLElement): HTMLElement | null {
    return !parent || getComputedStyle(parent).overflowY === "auto" ? parent : scrollerOf(parent);
  }
</script>

<div
  class={["stretch", { far: long && !near }]}
  style:height={long && room?.text === text ? `${room.height}px` : null}
  {@attach long && watch}
>
  {#if near || !long}{@render children()}{:else}{text}{/if}
</div>

<style>
  .stretch {
    display: flow-root;
  }

  .far {
    overflow: hidden;
    overflow-wrap: anywhere;
    white-space: pre-wrap;
  }
</style>
