<!-- A menu at a point of the window. It gives the focus back when it closes. -->
<script lang="ts">
  import Icon from "../parts/Icon.svelte";
  import { isOutside, stepFocus } from "../parts/popup";
  import type { Action } from "./actions";

  interface Props {
    label: string;
    actions: Action[];
    at: { x: number; y: number };
    opener: HTMLElement | undefined;
    onclose: () => void;
  }

  const { label, actions, at, opener, onclose }: Props = $props();
  const MARGIN = 8;
  let menu = $state<HTMLElement>();

  function close(then?: () => unknown): void {
    opener?.focus();
    onclose();
    then?.();
  }

  function closeUnlessInside(event: Event): void {
    if (isOutside(event, menu, opener)) onclose();
  }

  function pressed(event: KeyboardEvent & { currentTarget: HTMLElement }): void {
    if (event.key === "Escape" || event.key === "Tab") close();
    else if (!stepFocus(event.currentTarget, event.key)) return;
    event.preventDefault();
    event.stopPropagation();
  }

  function place(menu: HTMLElement): void {
    menu.style.left = `${Math.max(0, Math.min(at.x, innerWidth - menu.offsetWidth - MARGIN))}px`;
    menu.style.top = `${Math.max(0, Math.min(at.y, innerHeight - menu.offsetHeight - MARGIN))}px`;
    menu.querySelector("button")?.focus({ preventScroll: true });
  }
</script>

<svelte:window onpointerdown={closeUnlessInside} onresize={onclose} />

<div class="floating" role="menu" aria-label={label} tabindex="-1" onkeydown={pressed} bind:this={menu} {@attach place}>
  {#each actions.filter(({ available }) => available) as { id, label, icon, run } (id)}
    <button class="row" role="menuitem" tabindex="-1" onclick={() => close(run)}><Icon name={icon} />{label}</button>
  {/each}
</div>

<style>
  .floating {
    position: fixed;
    bottom: auto;
    z-index: 4;
    width: max-content;
    max-height: none;
  }

  button {
    height: var(--control-large);
  }
</style>
