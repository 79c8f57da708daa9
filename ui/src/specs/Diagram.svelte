<!-- A Mermaid diagram. Its styles stay in a shadow tree of its own, and one that cannot be drawn is shown as text. -->
<script lang="ts">
  import { createSubscriber, MediaQuery } from "svelte/reactivity";
  import CodeBlock from "../code/CodeBlock.svelte";
  import Banner from "../parts/Banner.svelte";
  import Placeholder from "../parts/Placeholder.svelte";
  import { messageOf } from "../protocol/client";
  import type { Picture } from "./diagram";

  const props: { text: string } = $props();
  const systemDark = new MediaQuery("prefers-color-scheme: dark");
  const text = $derived(props.text);
  const page = document.documentElement;
  const followTheme = createSubscriber((update) => {
    const watcher = new MutationObserver(update);
    watcher.observe(page, { attributeFilter: ["data-theme"] });
    return () => watcher.disconnect();
  });
  /** Read where the tokens read it, so that the ink always suits the card under it. */
  const dark = $derived.by(() => {
    followTheme();
    return page.dataset.theme === "dark" || (page.dataset.theme !== "light" && systemDark.current);
  });
  let source = $state(false);

  async function picture(of: string, inDark: boolean): Promise<Picture> {
    return (await import("./diagram")).draw(of, inDark);
  }

  function show(host: HTMLElement, { svg, sheet }: Picture): void {
    const root = host.shadowRoot ?? host.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = [sheet];
    root.replaceChildren(svg);
  }
</script>

{#await picture(text, dark)}
  <div class="waiting"><Placeholder state="waiting" message="Drawing the diagram…" /></div>
{:then drawn}
  <figure class="card">
    <div role="img" aria-label="Diagram">
      <div class="picture" inert {@attach (host: HTMLElement) => show(host, drawn)}></div>
    </div>
    <button class="button quiet" aria-expanded={source} onclick={() => (source = !source)}>Source</button>
  </figure>
  {#if source}<CodeBlock {text} info="" />{/if}
{:catch error}
  <div class="stack">
    <Banner tone="warn" silent message="This diagram cannot be drawn. {messageOf(error)}" />
    <CodeBlock {text} info="" />
  </div>
{/await}

<style>
  .waiting {
    display: flex;
    height: calc(var(--pane) / 2);
  }

  figure {
    position: relative;
    padding: var(--s4);
  }

  .picture {
    contain: paint;
    line-height: normal;
    text-align: center;
  }

  figure button {
    position: absolute;
    top: var(--s1);
    right: var(--s1);
  }
</style>
