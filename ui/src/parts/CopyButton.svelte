<!-- Copies a text, and says how that went. It shows while the pointer is over its parent, or it has the focus. -->
<script lang="ts">
  import { COPIED_FOR } from "../styles/timings";
  import Icon from "./Icon.svelte";

  interface Props {
    /** What it copies, such as "code". */
    what: string;
    text: () => string;
    /** The top corner of the nearest positioned box, or that box's margin, level with where the button is written. */
    place?: "corner" | "margin";
  }

  const { what, text, place = "margin" }: Props = $props();
  let outcome = $state<"Copied" | "Could not copy" | null>(null);

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text());
      outcome = "Copied";
    } catch {
      outcome = "Could not copy";
    }
    setTimeout(() => (outcome = null), COPIED_FOR);
  }
</script>

<button
  class={["button square", place, { quiet: place === "margin", done: outcome }]}
  aria-label="Copy {what}"
  title={outcome ?? `Copy ${what}`}
  onclick={copy}
>
  <Icon name={outcome === null ? "copy" : outcome === "Copied" ? "check" : "alert"} size={13} />
</button>
{#if outcome}<span class="unseen" role="alert">{outcome}</span>{/if}

<style>
  .button.square {
    position: absolute;
    width: var(--s6);
    height: var(--s6);
    opacity: 0;
  }

  .corner {
    top: var(--s1);
    right: var(--s1);
  }

  .margin {
    left: 100%;
  }

  :global(:hover) > .button.square,
  .button.square:focus-visible,
  .button.square.done {
    opacity: 1;
  }

  @media (hover: none) {
    .button.square {
      opacity: 1;
    }
  }
</style>
