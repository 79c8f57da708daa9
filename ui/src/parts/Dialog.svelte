<!-- A modal dialog with a title, and buttons or a way to close it. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import { useApp } from "../state/context";
  import Icon from "./Icon.svelte";
  import { modal } from "./modal";

  interface Props {
    title: string;
    summary?: string;
    /** `wide` and `full`, which fills the window, leave padding to their content. */
    size?: "small" | "medium" | "wide" | "full";
    /** Something is being written, so the dialog stays to show how that ends. */
    locked?: boolean;
    /** For one that another dialog has opened over itself. */
    onclose?: () => void;
    controls?: Snippet;
    children?: Snippet;
    footer?: Snippet;
  }

  const { title, summary, size = "small", locked = false, onclose, controls, children, footer }: Props = $props();
  const app = useApp();
  const id = $props.id();

  function open(dialog: HTMLDialogElement): () => void {
    const close = modal(dialog);
    // Not its first button: a stray Enter must confirm nothing.
    dialog.focus();
    return close;
  }

  function cancel(event: Event): void {
    event.preventDefault();
    if (locked) return;
    if (onclose) onclose();
    else app.dialog = null;
  }
</script>

<dialog class={size} tabindex="-1" aria-labelledby={id} oncancel={cancel} {@attach open}>
  <header>
    <div class="row">
      <h2 class="grow clip" {id}>{title}</h2>
      {@render controls?.()}
      {#if !footer}
        <button class="button quiet square" aria-label="Close" onclick={cancel}><Icon name="close" /></button>
      {/if}
    </div>
    {#if summary}<p class="soft">{summary}</p>{/if}
  </header>
  {#if children}<div class="body">{@render children()}</div>{/if}
  {#if footer}<footer class="row">{@render footer()}</footer>{/if}
</dialog>

<style>
  dialog {
    width: var(--form);
    max-width: calc(100vw - var(--s10));
    max-height: calc(100vh - var(--s10));
    margin: auto;
    padding: 0;
    overflow: hidden;
    border: var(--border);
    border-radius: var(--radius-large);
    background: var(--page);
    color: var(--text);
  }

  dialog[open] {
    display: flex;
    flex-direction: column;
  }

  dialog::backdrop {
    background: var(--backdrop);
  }

  .medium {
    width: 640px;
  }

  .wide {
    width: 1040px;
    height: 640px;
  }

  .full {
    width: 1800px;
    height: 100vh;
  }

  .full header {
    padding-block: var(--s3);
  }

  header {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--s1);
    padding: var(--s4) var(--s5);
    overflow-wrap: anywhere;
  }

  h2 {
    font-size: var(--size-title);
    line-height: var(--control-large);
  }

  .body {
    display: flex;
    flex: 1 1 auto;
    flex-direction: column;
    gap: var(--s3);
    min-height: 0;
    padding: 0 var(--s5) var(--s5);
    overflow: auto;
  }

  .body:not(:has(:global(*))) {
    display: none;
  }

  :is(.wide, .full) .body {
    gap: 0;
    padding: 0;
    overflow: hidden;
  }

  footer {
    justify-content: flex-end;
    padding: var(--s3) var(--s5);
    border-top: var(--border);
  }

  /* The controls take a line of their own before the title is cut. */
  @media (width <= 800px) {
    header .row {
      flex-wrap: wrap;
    }

    h2 {
      flex-basis: auto;
    }
  }

  @media (width <= 640px) {
    dialog {
      max-width: calc(100vw - var(--s4));
      max-height: calc(100dvh - var(--s4));
    }

    .wide,
    .full {
      max-width: 100vw;
      height: 100dvh;
      max-height: none;
      border: 0;
      border-radius: 0;
    }

    header,
    footer {
      padding-inline: var(--s4);
    }

    footer {
      flex-wrap: wrap;
    }
  }
</style>
