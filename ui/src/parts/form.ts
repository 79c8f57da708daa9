// A form's `onsubmit`: it does `action` in place of loading a page.

export function submits(action: () => unknown): (event: Event) => void {
  return (event) => {
    event.preventDefault();
    void action();
  };
}
