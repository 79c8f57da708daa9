<!-- What a gateway or a company's server may need: headers and a certificate. -->
<script lang="ts">
  import { untrack } from "svelte";
  import Icon from "../../parts/Icon.svelte";
  import { takeFocus } from "../focus";
  import type { Setup } from "./setup.svelte";

  const { setup }: { setup: Setup } = $props();

  function isKept(name: string): boolean {
    return setup.saved?.headers.some((header) => header.secret && header.name === name) ?? false;
  }

  function drop(index: number): void {
    setup.headers.splice(index, 1);
    setup.edited();
  }
</script>

{#if !setup.saved}
  <label class="labelled">
    Name
    <input
      class="field"
      aria-label="Connection name"
      maxlength="80"
      pattern="[^\/]*"
      title="A name cannot hold a slash."
      placeholder="Optional, such as Work"
      bind:value={setup.name}
    />
  </label>
{/if}
<label class="labelled">
  Certificate file
  <input
    class="field"
    aria-label="Certificate file"
    spellcheck="false"
    placeholder="Optional: the full path of a PEM file with authorities to trust"
    bind:value={setup.certificateFile}
    oninput={() => setup.edited()}
  />
</label>
<div class="labelled" role="group" aria-label="Headers" oninput={() => setup.edited()}>
  Headers
  {#each setup.headers as header, index (header)}
    <div class="row">
      <input
        class="field"
        aria-label="Name of header {index + 1}"
        spellcheck="false"
        placeholder="Name"
        bind:value={header.name}
        {@attach untrack(() => !header.name) && takeFocus}
      />
      <input
        class="field"
        aria-label="Value of header {index + 1}"
        type={header.secret ? "password" : "text"}
        autocomplete="off"
        spellcheck="false"
        placeholder={header.secret && isKept(header.name) ? "Leave empty to keep it" : "Value"}
        bind:value={header.value}
      />
      <label class="row figure">
        <input type="checkbox" aria-label="Secret: header {index + 1}" bind:checked={header.secret} />Secret
      </label>
      <button
        class="button quiet square"
        type="button"
        aria-label="Remove header {index + 1}"
        onclick={() => drop(index)}
      >
        <Icon name="close" />
      </button>
    </div>
  {/each}
  <div class="row">
    <button class="button" type="button" onclick={() => setup.headers.push({ name: "", value: "", secret: true })}>
      <Icon name="plus" size={12} />Add a header
    </button>
    {#if setup.headers.length > 0}
      <span class="detail">A secret goes to the keychain, any other value to the settings file.</span>
    {/if}
  </div>
</div>

<style>
  .detail {
    font-weight: 400;
  }
</style>
