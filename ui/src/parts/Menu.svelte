<!-- A button that opens a list of choices above it. -->
<script lang="ts">
  import type { Option } from "../state/options";
  import Icon from "./Icon.svelte";
  import { isOutside, stepFocus } from "./popup";

  interface Props {
    option: Option;
    accent?: boolean;
    /** Its name is cut short when room is. */
    shrinks?: boolean;
    onchoose: (value: string) => void;
    /** A last item that is no choice. */
    more?: { label: string; onclick: () => void };
  }

  const { option, accent = false, shrinks = false, onchoose, more }: Props = $props();
  const name = $derived(option.choices.find(({ value }) => value === option.current)?.name ?? option.current);
  let open = $state(false);
  let root = $state<HTMLElement>();
  let opener = $state<HTMLElement>();

  function close(then?: () => void): void {
    open = false;
    opener?.focus();
    then?.();
  }

  function closeUnlessInside(event: Event): void {
    if (isOutside(event, root)) open = false;
  }

  function pressed(event: KeyboardEvent & { currentTarget: HTMLElement }): void {
    if (event.key === "Escape") close();
    else if (!stepFocus(event.currentTarget, event.key)) return;
    event.preventDefault();
  }

  function focusChosen(menu: HTMLElement): void {
    (menu.querySelector<HTMLElement>("[aria-checked=true]") ?? menu).focus();
  }
</script>

<svelte:window onpointerdown={closeUnlessInside} onfocusin={closeUnlessInside} />

<div class={["anchor", { shrinks }]} bind:this={root}>
  <button
    class={["button", { accent }]}
    aria-label="{option.name}: {name}"
    aria-haspopup="menu"
    aria-expanded={open}
    bind:this={opener}
    onclick={() => (open = !open)}
  >
    <span class="clip">{name}</span><Icon name="open" size={10} />
  </button>
  {#if open}
    <div class="floating" role="menu" aria-label={option.name} tabindex="-1" onkeydown={pressed} {@attach focusChosen}>
      {#each option.choices as { value, name, description } (value)}
        <button
          class="row"
          role="menuitemradio"
          tabindex="-1"
          aria-checked={value === option.current}
          onclick={() => close(() => onchoose(value))}
        >
          <span class="words grow">
            {name}
            {#if description}<span class="detail">{description}</span>{/if}
          </span>
          <span class="tick"><Icon name="check" /></span>
        </button>
      {/each}
      {#if more}
        <hr />
        <button class="row soft" role="menuitem" tabindex="-1" onclick={() => close(more.onclick)}>
          <Icon name="settings" />{more.label}
        </button>
      {/if}
    </div>
  {/if}
</div>

<style>
  .anchor {
    position: relative;
    display: flex;
    flex: none;
  }

  .shrinks {
    flex: 0 1 auto;
    min-width: 0;
  }

  .button {
    flex: 0 1 auto;
    min-width: 0;
    max-width: calc(var(--pane) * 0.7);
  }

  .accent {
    border-color: transparent;
    background: var(--accent-wash);
    color: var(--accent);
  }

  .floating {
    left: 0;
    width: max-content;
    min-width: calc(var(--pane) / 2);
    max-width: var(--pane);
  }

  .words {
    display: grid;
    overflow-wrap: anywhere;
  }

  .tick {
    color: var(--accent);
  }

  [aria-checked="false"] .tick {
    visibility: hidden;
  }

  hr {
    margin: var(--s1) calc(-1 * var(--s1));
    border: 0;
    border-top: var(--border);
  }
</style>
