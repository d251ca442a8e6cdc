/* global element, query */
/* exported Table */

const ROWS_PER_PAGE = 200;

/**
 * The sortable table. Each column comes with the order of its rows, and only a page of them is in
 * the document until more are asked for. `activate` is called with the label of a chosen row.
 */
class Table {
  /**
   * @param {HTMLElement} view
   * @param {Labels} labels
   * @param {(label: number) => void} activate
   */
  constructor(view, labels, activate) {
    this.view = view;
    this.labels = labels;
    this.activate = activate;
    /** @type {number[]} */
    this.label = [];
    /** @type {number[]} */
    this.span = [];
    /** @type {Column[]} */
    this.columns = [];
    /** @type {HTMLElement[]} */
    this.headers = [];
    this.sorted = 0;
    /** @type {LabelTest | null} */
    this.isMatch = null;
    /** @type {number[]} */
    this.rows = [];
    /** @type {HTMLTableSectionElement} */
    this.body = query(view, "tbody");
    this.more = query(view, ".more");
    this.more.addEventListener("click", () => this.addPage()?.querySelector("button")?.focus());
  }

  /**
   * Keeps the order, if `data` has the column that it is by.
   * @param {TableData} data
   */
  show(data) {
    const find = (/** @type {string} */ title) => this.columns.findIndex((c) => c.title === title);
    const sortedTitle = this.columns[this.sorted]?.title;

    this.label = data.label;
    this.span = data.span ?? [];
    this.columns = data.columns;
    this.headers = this.columns.map((column, index) => {
      const onclick = () =>
        this.sort(index, index === this.sorted ? !this.isDescending : "cells" in column);
      return element("th", { scope: "col" }, element("button", { onclick }, column.title));
    });
    query(this.view, "thead tr").replaceChildren(...this.headers);

    if (find(sortedTitle) >= 0) this.sort(find(sortedTitle), Boolean(this.isDescending));
    else this.sort(find("Total"), true);
  }

  /**
   * @param {number} column
   * @param {boolean} isDescending
   */
  sort(column, isDescending) {
    this.sorted = column;
    this.isDescending = isDescending;
    for (const header of this.headers) header.removeAttribute("aria-sort");
    this.headers[column].setAttribute("aria-sort", isDescending ? "descending" : "ascending");
    this.filter(this.isMatch);
  }

  /**
   * Shows only the labels that `isMatch` accepts, or all if it is null.
   * @param {LabelTest | null} isMatch
   */
  filter(isMatch) {
    const { columns, label } = this;

    this.isMatch = isMatch;
    this.rows = columns[this.sorted].order.filter((row) => !isMatch || isMatch(label[row]));
    if (this.isDescending) this.rows.reverse();

    query(this.view, ".empty").hidden = this.rows.length > 0;
    this.body.replaceChildren();
    query(this.view, ".card").scrollTop = 0;
    this.addPage();
  }

  /** Gives the first of the new rows. */
  addPage() {
    const start = this.body.rows.length;
    const page = this.rows.slice(start, start + ROWS_PER_PAGE).map((row) => this.makeRow(row));
    const left = this.rows.length - start - page.length;

    this.body.append(...page);
    this.more.hidden = left === 0;
    this.more.textContent = `Show More (${left.toLocaleString("en")} left)`;
    return page[0];
  }

  /** @param {number} row */
  makeRow(row) {
    const label = this.label[row];
    const name = this.labels.name[label];
    const location = this.labels.location[label];
    const figures = this.columns.flatMap(({ cells }) =>
      cells ? element("td", {}, cells[row]) : [],
    );
    const content = this.span[row]
      ? element("span", { className: "name" }, name)
      : element("button", { className: "name", onclick: () => this.activate(label) }, name);
    const first = element("td", { title: this.labels.fullName[label] || name }, content);
    const last = element("td", { className: "location", title: location }, location);

    first.classList.toggle("sampled", this.labels.sampled[label] === 1);
    first.style.setProperty("--hue", String(this.labels.hue[label]));
    return element("tr", {}, first, ...figures, last);
  }
}
