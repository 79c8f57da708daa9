<!-- A model's text. -->
<script lang="ts">
  import Nearby from "../parts/Nearby.svelte";
  import { Blocks, stretchesOf, type Stretch } from "./blocks";
  import Tokens from "./Tokens.svelte";

  const { text, growing }: { text: string; growing: boolean } = $props();
  const blocks = new Blocks();
  const settled = $derived(text);
  const live = $derived(growing);
  let last: Stretch[] = [];
  const stretches = $derived((last = stretchesOf(blocks.parse(settled, live), last)));
</script>

<div class="markdown">
  {#each stretches as stretch, index (index)}
    <Nearby text={stretch.text} {index} count={stretches.length}><Tokens tokens={stretch.tokens} /></Nearby>
  {/each}
</div>

<style>
  .markdown {
    line-height: 1.6;
    overflow-wrap: anywhere;
  }

  .markdown :global {
    :is(p, ul, ol, blockquote, hr, .card, .table):not(:first-child),
    > :not(:first-child) > :first-child:where(:not(h3, h4, h5, h6)) {
      margin-top: var(--s2);
    }

    :is(h3, h4, h5, h6) {
      font-size: inherit;
      font-weight: 600;
    }

    :is(h3, h4, h5, h6):not(:first-child),
    > :not(:first-child) > :is(h3, h4, h5, h6) {
      margin-top: var(--s4);
    }

    h3 {
      font-size: var(--size-heading);
    }

    h4 {
      font-size: var(--size-title);
    }

    strong {
      font-weight: 600;
    }

    :is(ul, ol) {
      padding-left: var(--s6);
    }

    li + li {
      margin-top: var(--s0);
    }

    li::marker {
      color: var(--text-faint);
    }

    .task {
      list-style: none;
    }

    .task input {
      margin: 0 var(--s2) 0 calc(-1 * var(--s6));
      vertical-align: middle;
    }

    .inline {
      padding: 1px var(--s1);
      border-radius: var(--radius-small);
      background: var(--hover);
      font-size: 0.88em;
    }

    .link {
      cursor: pointer;
    }

    .raw {
      white-space: pre-wrap;
    }

    blockquote {
      padding-left: var(--s3);
      border-left: 2px solid var(--line-strong);
      color: var(--text-soft);
    }

    hr {
      border: 0;
      border-top: var(--border);
    }

    .table {
      overflow-x: auto;
    }

    table {
      border-collapse: collapse;
      font-size: var(--size-control);
      overflow-wrap: normal;
    }

    :is(th, td) {
      padding: var(--s1) var(--s3);
      border: var(--border);
    }

    th {
      background: var(--tint);
      font-weight: 600;
    }
  }
</style>
