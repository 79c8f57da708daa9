// Which of the window's side parts are on show. Each follows the window's width until the user chooses.

import { MediaQuery } from "svelte/reactivity";

export class Layout {
  readonly #fitsSidebar = new MediaQuery("min-width: 640px");
  readonly #fitsPanel = new MediaQuery("min-width: 1100px");
  sidebar = $derived(this.#fitsSidebar.current);
  panel = $derived(this.#fitsPanel.current);
}
