<!-- Draws only the items near the view, and holds the reading position while others change height. -->
<script lang="ts" generics="T">
  import {
    elementScroll,
    observeElementOffset,
    observeElementRect,
    Virtualizer,
    type VirtualizerOptions,
  } from "@tanstack/virtual-core";
  import { onMount, tick, untrack, type Snippet } from "svelte";

  interface Props {
    items: T[];
    label: string;
    /** A region is a landmark, so no other may have its label. */
    role?: "region" | "group";
    key: (item: T, index: number) => string | number;
    estimate: (item: T) => number;
    padding?: number;
    overscan?: number;
    /** If given, the list stays at its end while this is true, and keeps it up to date. */
    following?: boolean;
    /** Told the first and last index in view. It is called again when the state that it reads moves. */
    onview?: (first: number, last: number) => void;
    item: Snippet<[T, number]>;
  }

  let {
    items,
    label,
    role = "region",
    key,
    estimate,
    padding = 0,
    overscan = 4,
    following = $bindable(),
    onview,
    item,
  }: Props = $props();

  /** This close to the end, in pixels, counts as being there. */
  const NEAR = 4;
  /** For this long after a gesture, in milliseconds, scrolling is the reader's. */
  const GESTURE = 800;
  /** What stays in view above an item that is shown, in pixels. */
  const LEAD = 64;

  let viewport: HTMLDivElement | null = null;
  let content: HTMLDivElement | null = null;
  let shown: T[] = [];
  let drawn = $state.raw<{ key: string | number | bigint; index: number; value: T }[]>([]);
  let inView = $state.raw<{ startIndex: number; endIndex: number } | null>(null);
  let offset = $state(0);
  let total = $state(0);
  let height = $state(0);
  let endInView = $state(true);
  let lastTop = 0;
  let gestureAt = -Infinity;
  let resizedAt = 0;
  let hadFocus = false;

  const list = new Virtualizer(untrack(options));

  /** Scrolls to an item, and gives the focus to the element in it that matches. */
  export async function focus(index: number, selector: string): Promise<void> {
    await new Promise((onSettled) => list.scrollToIndex(index, { onSettled }));
    await tick();
    content?.querySelector<HTMLElement>(`[data-index="${index}"] ${selector}`)?.focus({ preventScroll: true });
  }

  /** Scrolls an item to near the top, unless it is in view. */
  export async function show(index: number): Promise<void> {
    const hidden = !inView || index <= inView.startIndex || index >= inView.endIndex;
    if (hidden) await new Promise((onSettled) => list.scrollToIndex(index, { align: "start", onSettled }));
    await tick();
  }

  export function showsEnd(): boolean {
    return endInView;
  }

  function options(): VirtualizerOptions<HTMLDivElement, HTMLDivElement> {
    const these = items;
    return {
      count: these.length,
      getItemKey: (index) => key(at(these, index), index),
      estimateSize: (index) => estimate(at(these, index)),
      getScrollElement: () => viewport,
      scrollToFn: (to, how, instance) => {
        elementScroll(to, how, instance);
        // The list's own corrections are not the reader moving away.
        lastTop = viewport?.scrollTop ?? 0;
      },
      observeElementRect,
      observeElementOffset,
      paddingStart: padding,
      paddingEnd: padding,
      scrollPaddingStart: onview ? LEAD : 0,
      overscan,
      // Items that come or go above the view leave it where it is. Staying at the end is up to `following`.
      anchorTo: following === undefined ? "start" : "end",
      scrollEndThreshold: -1,
      initialOffset: () => (following ? these.reduce<number>((sum, value) => sum + estimate(value), 0) : 0),
      onChange: draw,
    };
  }

  function at(all: T[], index: number): T {
    const value = all[index];
    if (value === undefined) throw new RangeError("The virtualizer asks only for items that it was told of");
    return value;
  }

  function draw(): void {
    hadFocus ||= content?.contains(document.activeElement) ?? false;
    const visible = list.getVirtualItems();
    drawn = visible.map(({ key, index }) => ({ key, index, value: at(shown, index) }));
    inView = list.range;
    offset = visible[0]?.start ?? 0;
    total = list.getTotalSize();
  }

  function atEnd(): boolean {
    return !viewport || viewport.scrollHeight - viewport.scrollTop - viewport.clientHeight <= NEAR;
  }

  function scrolled(): void {
    const top = viewport?.scrollTop ?? 0;
    // The browser also scrolls up, when the list shrinks or its viewport grows. A screen reader makes no gesture.
    const isReaders = performance.now() - gestureAt < GESTURE || performance.now() - resizedAt > GESTURE;
    const slack = isReaders ? 0 : height;
    if (following === false && atEnd() && top > lastTop) following = true;
    else if (following && !atEnd() && top < lastTop - slack) release();
    lastTop = top;
    endInView = atEnd();
  }

  /** What the user opens must stay under the pointer. */
  function clicked(event: MouseEvent): void {
    if (following && event.target instanceof Element && event.target.closest('[aria-expanded="false"]')) {
      release();
      requestAnimationFrame(() => requestAnimationFrame(() => (following = atEnd())));
    }
  }

  function listen(node: HTMLElement): void {
    for (const type of ["wheel", "pointerdown", "touchmove", "keydown", "focusin"]) {
      node.addEventListener(type, () => (gestureAt = performance.now()), { passive: true });
    }
    // Its first step is too small to tell from the end, where new output would undo it.
    node.addEventListener("wheel", ({ deltaY }) => following && deltaY < 0 && node.scrollTop > 0 && release(), {
      passive: true,
    });
    node.addEventListener("click", clicked, { capture: true });
  }

  function release(): void {
    following = false;
    list.cancelScroll();
  }

  $effect.pre(() => {
    shown = items;
    untrack(() => {
      list.setOptions(options());
      draw();
    });
  });

  $effect(() => {
    const laidOut = drawn.length > 0 && total > 0 && height > 0;
    const pinned = laidOut && following;
    untrack(() => {
      list._willUpdate();
      // The keys keep scrolling when the item that had the focus has left the page.
      if (hadFocus && document.activeElement === document.body) viewport?.focus({ preventScroll: true });
      hadFocus = false;
      // A scroll whose event is still on its way must not be overridden.
      if (pinned && (viewport?.scrollTop ?? 0) < lastTop - NEAR) scrolled();
      if (pinned && following && !atEnd()) list.scrollToEnd();
      else if (following === false) endInView = atEnd();
    });
  });

  $effect.pre(() => {
    if (total > 0 && height > 0) resizedAt = performance.now();
  });

  $effect(() => {
    if (inView && height > 0) onview?.(inView.startIndex, inView.endIndex);
  });

  onMount(() => list._didMount());
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex (a region that scrolls must be reachable by keyboard) -->
<div
  class="viewport"
  {role}
  aria-label={label}
  tabindex="0"
  bind:this={viewport}
  bind:clientHeight={height}
  onscroll={scrolled}
  {@attach listen}
>
  <div bind:this={content} style:height="{total}px" style:padding-top="{offset}px">
    {#each drawn as { key, index, value } (key)}
      <div class="item" data-index={index} {@attach (node: HTMLDivElement) => untrack(() => list.measureElement(node))}>
        {@render item(value, index)}
      </div>
    {/each}
  </div>
</div>

<style>
  .viewport {
    flex: 1 1 auto;
    min-height: 0;
    overflow: hidden auto;
    overflow-anchor: none;
    outline-offset: -2px;
  }

  .item {
    display: flow-root;
  }
</style>
