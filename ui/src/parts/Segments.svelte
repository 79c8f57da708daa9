<!-- One choice among a few, as radio buttons that look like a switch. -->
<script lang="ts" generics="T extends string">
  interface Props {
    label: string;
    options: [value: T, label: string][];
    value: T;
    disabled?: boolean;
    onchange: (value: T) => void;
  }

  const { label, options, value, disabled = false, onchange }: Props = $props();
  const name = $props.id();
</script>

<div role="radiogroup" aria-label={label}>
  {#each options as [option, text] (option)}
    <label>
      <input
        class="unseen"
        type="radio"
        {name}
        {disabled}
        checked={option === value}
        onchange={() => onchange(option)}
      />
      {text}
    </label>
  {/each}
</div>

<style>
  div {
    display: flex;
    flex: none;
    width: fit-content;
    padding: var(--s0);
    border: var(--border);
    border-radius: var(--radius-card);
    background: var(--sunken);
  }

  label {
    position: relative;
    flex: auto;
    padding: var(--s1) var(--s3);
    border-radius: var(--radius);
    color: var(--text-soft);
    font-size: var(--size-detail);
    font-weight: 500;
    text-align: center;
    white-space: nowrap;
    cursor: pointer;
  }

  label:hover {
    color: var(--text);
  }

  label:has(:checked) {
    background: var(--accent-wash);
    box-shadow: inset 0 0 0 1px var(--accent);
    color: var(--accent);
  }

  label:has(:focus-visible) {
    outline: 2px solid var(--accent);
  }
</style>
