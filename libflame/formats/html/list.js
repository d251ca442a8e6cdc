/* global copyText, element, query */
/* exported copyReport, SubjectList */

const COPIED_MS = 2000;

/**
 * Puts `subject` on the clipboard as text, and lets `button` say how that went.
 * @param {Subject} subject
 * @param {HTMLElement} button
 */
async function copyReport(subject, button) {
  button.textContent = (await copyText(subject.report ?? "")) ? "Copied" : "Copying Was Refused";
  setTimeout(() => (button.textContent = "Copy"), COPIED_MS);
}

/** The list in `view` of things that have a graph of their own: findings, stalls or frames. */
class SubjectList {
  /**
   * @param {HTMLElement} view
   * @param {Subject[]} subjects
   * @param {(subject: Subject) => void} open
   */
  constructor(view, subjects, open) {
    this.view = view;
    this.subjects = subjects;
    this.open = open;
    this.items = subjects.map((subject) => this.makeItem(subject));
    query(view, "ol").append(...this.items);
  }

  /** @param {Subject} subject */
  makeItem(subject) {
    // A finding begins with how much there is of it.
    const [amount] = (subject.report && /^.*?:(?= )/.exec(subject.title)) || [""];
    const sentence = [element("strong", {}, amount), subject.title.slice(amount.length)];
    const row = element(
      "button",
      { className: "row", onclick: () => this.open(subject) },
      element("span", { className: "title" }, ...sentence),
      element("span", { className: "dim" }, subject.place),
      ...subject.details.map((detail) => element("span", { className: "detail dim" }, detail)),
    );
    if (!subject.report) return element("li", {}, row);

    const title = "Copy as text for a bug report";
    const copy = element("button", { className: "action", title, ariaLive: "polite" }, "Copy");
    copy.addEventListener("click", () => copyReport(subject, copy));
    return element("li", {}, row, copy);
  }

  /** @param {(subject: Subject) => boolean} isShown */
  filter(isShown) {
    this.items.forEach((item, index) => (item.hidden = !isShown(this.subjects[index])));

    const isAllHidden = this.items.every((item) => item.hidden);
    query(this.view, "ol").hidden = isAllHidden;
    query(this.view, ".unmatched").hidden = !isAllHidden || this.items.length === 0;
    this.view.scrollTop = 0;
  }

  /**
   * Puts the focus on `subject`, if it is listed.
   * @param {Subject} subject
   */
  focus(subject) {
    this.items[this.subjects.indexOf(subject)]?.querySelector("button")?.focus();
  }
}
