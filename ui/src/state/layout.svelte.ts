// Which of the window's side parts are on show. Each follows the window's width until the user chooses.

import { MediaQuery } from "svelte/reactivity";

export class Layout {
  readonly #fitsOne = new MediaQuery("min-width: 641px");
  readonly #fitsBoth = new MediaQuery("min-width: 1100px");
  #sidebar = $derived(this.#fitsOne.current);
  panel = $derived(this.#fitsBoth.current);

  /** Where only one of them fits, the session list gives way to the panel until that is closed. */
  get sidebar(): boolean {
    return this.#sidebar && (this.#fitsBoth.current || !this.panel);
  }

  set sidebar(shown: boolean) {
    this.#sidebar = shown;
    if (shown && !this.#fitsBoth.current) this.panel = false;
  }
}
