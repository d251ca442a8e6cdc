/* global byId */
/* exported Tabs */

/** The tab with the id NAME-tab shows the element with the id NAME-view. */
class Tabs {
  /**
   * @param {HTMLElement} bar
   * @param {(name: string) => void} choose
   */
  constructor(bar, choose) {
    this.buttons = [...bar.querySelectorAll("button")];
    this.choose = choose;
    this.shown = "";

    bar.addEventListener("keydown", (event) => this.onKey(event));
    for (const button of this.buttons)
      button.addEventListener("click", () => choose(button.id.replace("-tab", "")));
  }

  listNames() {
    return this.buttons.filter(({ hidden }) => !hidden).map(({ id }) => id.replace("-tab", ""));
  }

  /** @param {string} name */
  has(name) {
    return this.listNames().includes(name);
  }

  /** @param {string} name */
  show(name) {
    this.shown = name;
    for (const button of this.buttons) {
      const isShown = button.id === `${name}-tab`;
      button.setAttribute("aria-selected", String(isShown));
      button.tabIndex = isShown ? 0 : -1;
      byId(button.id.replace("-tab", "-view")).hidden = !isShown;
    }
  }

  focus() {
    byId(`${this.shown}-tab`).focus();
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const names = this.listNames();
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step || event.altKey) return;

    event.preventDefault();
    this.choose(names[(names.indexOf(this.shown) + step + names.length) % names.length]);
    this.focus();
  }
}
