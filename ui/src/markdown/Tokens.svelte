<!-- Draws Markdown tokens as elements. Raw HTML stays text, and an image is only ever a link. -->
<script lang="ts">
  import { decodeHTMLStrict } from "entities/decode";
  import type { MarkedToken, Token, Tokens as Kinds } from "marked";
  import CodeBlock from "../code/CodeBlock.svelte";
  import { useApp } from "../state/context";
  import { safeLink } from "./blocks";

  const { tokens }: { tokens: MarkedToken[] } = $props();
  const app = useApp();
  /** The window's title and the turns take the first two levels. */
  const TOP_LEVEL = 3;
</script>

{#snippet link(token: Kinds.Link | Kinds.Image)}
  {const literal = $derived(token.type === "link" && token.autolink)}
  {const href = $derived(safeLink(literal ? token.href : decodeHTMLStrict(token.href)))}
  {#snippet label()}
    {#if token.type === "image"}Image: {token.text || token.href}{:else if literal}{token.text}{:else}{@render all(
        token.tokens,
      )}{/if}
  {/snippet}
  {#if href}
    <!-- No `href`: the webview itself must never follow or prefetch one. -->
    <span
      class="link"
      role="link"
      tabindex="0"
      title={href}
      onclick={() => app.host.openLink(href)}
      onkeydown={(event) => event.key === "Enter" && app.host.openLink(href)}
    >
      {@render label()}
    </span>
  {:else}
    <span title={token.href}>{@render label()}</span>
  {/if}
{/snippet}

{#snippet cells(row: Kinds.TableCell[])}
  <tr>
    {#each row as cell, index (index)}
      <svelte:element this={cell.header ? "th" : "td"} style:text-align={cell.align ?? "start"}>
        {@render all(cell.tokens)}
      </svelte:element>
    {/each}
  </tr>
{/snippet}

{#snippet all(list: Token[])}
  {#each list as MarkedToken[] as token, index (index)}
    {#if token.type === "text"}
      {#if token.tokens}{@render all(token.tokens)}{:else}{decodeHTMLStrict(token.raw)}{/if}
    {:else if token.type === "paragraph"}
      <p>{@render all(token.tokens)}</p>
    {:else if token.type === "codespan"}
      <code class="inline">{token.text}</code>
    {:else if token.type === "strong" || token.type === "em" || token.type === "del" || token.type === "blockquote"}
      <svelte:element this={token.type}>{@render all(token.tokens)}</svelte:element>
    {:else if token.type === "code"}
      <CodeBlock text={token.text} info={token.lang ?? ""} />
    {:else if token.type === "heading"}
      <!-- Models skip levels, which a screen reader would take for missing sections. -->
      <svelte:element this={`h${Math.min(token.depth + TOP_LEVEL - 1, 6)}`} aria-level={TOP_LEVEL}>
        {@render all(token.tokens)}
      </svelte:element>
    {:else if token.type === "list"}
      <svelte:element this={token.ordered ? "ol" : "ul"} start={token.start === "" ? undefined : token.start}>
        {#each token.items as item, index (index)}<li class={{ task: item.task }}>{@render all(item.tokens)}</li>{/each}
      </svelte:element>
    {:else if token.type === "checkbox"}
      <input type="checkbox" disabled checked={token.checked} aria-label={token.checked ? "Done" : "Not done"} />
    {:else if token.type === "table"}
      <div class="table">
        <table>
          <thead>{@render cells(token.header)}</thead>
          <tbody>
            {#each token.rows as row, index (index)}{@render cells(row)}{/each}
          </tbody>
        </table>
      </div>
    {:else if token.type === "link" || token.type === "image"}
      {@render link(token)}
    {:else if token.type === "br"}
      <br />
    {:else if token.type === "hr"}
      <hr />
    {:else if token.type === "html" && token.block}
      <p class="raw">{token.text.trimEnd()}</p>
    {:else if token.type === "html" || token.type === "escape"}
      {token.text}
    {/if}
  {/each}
{/snippet}

{@render all(tokens)}
