<!-- A button for what cannot be taken back. Cancel takes its place, so a double click or a held key does no harm. -->
<script lang="ts">
  import { tick } from "svelte";
  import { takeFocus } from "./focus";

  interface Props {
    text: string;
    /** The text, with what it applies to. */
    label?: string;
    confirmation: string;
    disabled: boolean;
    action: () => void;
  }

  const { text, label, confirmation, disabled, action }: Props = $props();
  let asking = $state(false);
  let button = $state<HTMLButtonElement>();

  async function answer(confirmed: boolean): Promise<void> {
    asking = false;
    await tick();
    button?.focus();
    if (confirmed) action();
  }
</script>

{#if asking}
  <button class="button danger" {disabled} onclick={() => answer(true)}>{confirmation}</button>
  <button class="button" onclick={() => answer(false)} {@attach takeFocus}>Cancel</button>
{:else}
  <button class="button quiet" aria-label={label} {disabled} bind:this={button} onclick={() => (asking = true)}>
    {text}
  </button>
{/if}
