// Shows a `dialog` as modal. The browser traps the focus, and its opener gets it back on closing.

export function modal(dialog: HTMLDialogElement): () => void {
  const opener = document.activeElement;
  dialog.showModal();
  markCovered();
  return () => {
    dialog.close();
    markCovered();
    if (opener instanceof HTMLElement && opener.isConnected) opener.focus({ preventScroll: true });
  };
}

/** A class, because `:has()` on the root would be matched again as text streams. */
function markCovered(): void {
  document.documentElement.classList.toggle("covered", document.querySelector("dialog[open]") !== null);
}
