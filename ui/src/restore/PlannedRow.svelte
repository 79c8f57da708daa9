<!-- One file of a plan: whether it is taken back, how, and who changed it. -->
<script lang="ts">
  import type { FileAction, PlannedFile } from "../protocol/generated";
  import Path from "../text/Path.svelte";
  import type { Preview } from "./preview.svelte";

  interface Props {
    preview: Preview;
    file: PlannedFile;
    selected: boolean;
    onselect: () => void;
    onkeydown: (event: KeyboardEvent) => void;
  }

  const { preview, file, selected, onselect, onkeydown }: Props = $props();
  const bringing = $derived(preview.target.merge === "in");
  const actions: Record<FileAction, [label: string, tone: string]> = $derived({
    revert: [bringing ? "Update" : preview.target.restoreId ? "Reapply" : "Revert", ""],
    recreate: [bringing ? "Add" : "Bring back", ""],
    delete: ["Delete", ""],
    merge: ["Keeps your edit", "tone-good"],
    conflict: ["Conflict", "tone-warn"],
  });
  const choice = $derived(preview.choice(file));
  const [label, tone] = $derived(
    choice === "keep" && file.action !== "conflict" ? ["Left as it is", ""] : actions[file.action],
  );

  function toggle(): void {
    preview.choose([file], choice === "keep" ? "revert" : "keep");
    onselect();
  }
</script>

<div class={["file", { selected, grouped: file.doubt && file.action !== "conflict" }]}>
  <input
    type="checkbox"
    aria-label="{bringing ? 'Bring' : 'Take'} back {file.path}"
    checked={choice !== "keep"}
    indeterminate={choice === "partial"}
    disabled={preview.applying}
    onchange={toggle}
    onfocus={onselect}
    {onkeydown}
  />
  <button class="grow" tabindex="-1" aria-current={selected} onclick={onselect} {onkeydown}>
    <span class="row">
      <span class="grow"><Path path={file.path} /></span>
      <span class="pill {tone}">{label}</span>
    </span>
    <span class="story detail" title={file.story}>{file.story}</span>
  </button>
</div>

<style>
  .file {
    display: flex;
    padding-left: var(--s3);
    border-radius: var(--radius);
  }

  .grouped {
    margin-left: var(--s4);
  }

  .file:hover {
    background: var(--hover);
  }

  .file.selected {
    background: var(--selected);
  }

  input {
    margin-top: var(--s2);
  }

  button {
    padding: calc(var(--s1) + var(--s0)) var(--s2);
  }

  .story {
    display: block;
    max-height: 3lh;
    overflow: hidden;
    overflow-wrap: anywhere;
  }

  /* The group has told most of it. */
  .grouped .story {
    text-overflow: ellipsis;
    white-space: nowrap;
  }
</style>
