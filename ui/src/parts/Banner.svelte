<!-- A message, with the buttons that answer it. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import Quoted from "../text/Quoted.svelte";
  import Icon from "./Icon.svelte";
  import type { IconName } from "./icons";

  interface Props {
    message: string;
    tone?: "bad" | "warn" | "accent" | "plain";
    icon?: IconName;
    /** For what is history, which a screen reader should not announce. */
    silent?: boolean;
    ondismiss?: () => void;
    children?: Snippet;
  }

  const { message, tone = "bad", icon, silent = false, ondismiss, children }: Props = $props();
  const role = $derived(tone === "bad" ? "alert" : "status");
</script>

<div class="banner row tone-{tone}" role={silent ? undefined : role}>
  <Icon name={icon ?? (tone === "bad" || tone === "warn" ? "alert" : "info")} />
  <p class="grow"><Quoted text={message} /></p>
  {@render children?.()}
  {#if ondismiss}
    <button class="button quiet square" aria-label="Dismiss" onclick={ondismiss}><Icon name="close" /></button>
  {/if}
</div>

<style>
  .banner {
    flex: none;
    min-height: var(--s10);
    padding: var(--s1) var(--s2) var(--s1) var(--s3);
    border-radius: var(--radius-card);
  }

  .tone-plain {
    background: var(--quote);
    color: var(--text-soft);
  }

  p {
    max-height: calc(var(--pane) / 2);
    padding: var(--s1) 0;
    overflow: auto;
    color: var(--text);
    overflow-wrap: anywhere;
    white-space: pre-line;
  }
</style>
