const ROWS_PER_PAGE = 200;

/** Strings among `children` become text, never markup. */
function element(tag, properties, ...children) {
  const result = Object.assign(document.createElement(tag), properties);
  result.append(...children);
  return result;
}

/**
 * The sortable table. Each column comes with the order of its rows, and only a page of them is in
 * the document until more are asked for. `activate` is called with the label of a chosen row.
 */
class Table {
  constructor(view, data, labels, activate) {
    Object.assign(this, { view, labels, activate });
    this.label = data.label;
    // A column that the profile lacks is null. The name and the location have no cells of their own.
    this.columns = data.columns.filter(Boolean);
    this.isMatch = null;
    this.more = view.querySelector(".more");
    this.more.addEventListener("click", () => this.addPage()?.querySelector("button").focus());

    this.headers = this.columns.map((column, index) => {
      const onclick = () =>
        this.sort(index, index === this.sorted ? !this.isDescending : "cells" in column);
      return element("th", { scope: "col" }, element("button", { onclick }, column.title));
    });
    view.querySelector("thead tr").append(...this.headers);
    if (data.filter) view.querySelector("caption").append(`Only names that match “${data.filter}”`);
    this.sort(
      this.columns.findIndex((column) => column.title === "Total"),
      true,
    );
  }

  sort(column, isDescending) {
    this.sorted = column;
    this.isDescending = isDescending;
    for (const header of this.headers) header.removeAttribute("aria-sort");
    this.headers[column].setAttribute("aria-sort", isDescending ? "descending" : "ascending");
    this.filter(this.isMatch);
  }

  /** Shows only the labels that `isMatch` accepts, or all if it is null. */
  filter(isMatch) {
    const { columns, label } = this;

    this.isMatch = isMatch;
    this.rows = columns[this.sorted].order.filter((row) => !isMatch || isMatch(label[row]));
    if (this.isDescending) this.rows.reverse();

    this.view.querySelector(".empty").hidden = this.rows.length > 0;
    this.view.querySelector("tbody").replaceChildren();
    this.addPage();
  }

  /** Gives the first of the new rows. */
  addPage() {
    const body = this.view.querySelector("tbody");
    const start = body.rows.length;
    const page = this.rows.slice(start, start + ROWS_PER_PAGE).map((row) => this.makeRow(row));
    const left = this.rows.length - start - page.length;

    body.append(...page);
    this.more.hidden = left === 0;
    this.more.textContent = `Show More (${left.toLocaleString("en")} left)`;
    return page[0];
  }

  makeRow(row) {
    const label = this.label[row];
    const name = this.labels.name[label];
    const location = this.labels.location[label];
    const figures = this.columns.slice(1, -1).map((column) => element("td", {}, column.cells[row]));
    const button = element("button", { onclick: () => this.activate(label) }, name);
    const first = element("td", { title: name }, button);

    first.style.setProperty("--hue", this.labels.hue[label]);
    return element("tr", {}, first, ...figures, element("td", { title: location }, location));
  }
}
