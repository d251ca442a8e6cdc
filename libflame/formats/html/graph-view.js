/* global element, formatCount, formatDuration, formatShare, query, showTooltip, FlameGraph */
/* exported GraphView */

const MAX_CRUMBS = 6;
const MIN_CRUMB_WIDTH = 120;

/** The flame graph with what goes around it: the way to the zoomed box, and a box's details. */
class GraphView {
  /**
   * @param {HTMLElement} view
   * @param {Labels} labels
   * @param {Tree} tree
   */
  constructor(view, labels, tree) {
    this.view = view;
    this.labels = labels;
    this.graph = new FlameGraph(query(view, "#graph"), labels, tree);

    this.graph.addEventListener("change", () => {
      this.showCrumbs();
      this.showSelection();
    });
    this.graph.addEventListener("hover", (event) => {
      const { node, pointer } = /** @type {CustomEvent} */ (event).detail;
      showTooltip(node === null ? [] : this.describe(node), pointer);
    });
    window.addEventListener("resize", () => this.showCrumbs());
  }

  /**
   * @param {Tree} tree
   * @param {string} nothing what to say if it is empty
   */
  show(tree, nothing) {
    const isEmpty = tree.size === 1;

    query(this.view, ".empty").textContent = nothing;
    query(this.view, ".empty").hidden = !isEmpty;
    for (const part of ["#crumbs", "#graph", "footer"]) query(this.view, part).hidden = isEmpty;
    query(this.view, "#graph-incomplete").hidden = tree.isComplete;
    this.graph.show(tree);
  }

  focus() {
    this.graph.scroller.focus();
  }

  /** @param {string} key */
  onKey(key) {
    if (!this.graph.onKey(key)) return false;

    this.focus();
    return true;
  }

  /** @param {number} node */
  listFigures(node) {
    const { label, total, self, cpu, calls } = this.graph.tree;
    const share = formatShare(total[node], total[0]);
    const figures = [`total ${formatDuration(total[node])} (${share})`];

    if (node === 0) return figures;

    figures.push(`self ${formatDuration(self[node])}`);
    if (cpu) figures.push(`CPU ${formatDuration(cpu[node])}`);
    if (this.labels.sampled[label[node]]) figures.push("estimated from samples");
    else if (calls?.[node]) figures.push(formatCount(calls[node], "call"));
    return figures;
  }

  /** @param {number} node */
  describe(node) {
    const { name, fullName, location } = this.labels;
    const label = this.graph.tree.label[node];

    return [name[label], ...this.listFigures(node), fullName[label], location[label]];
  }

  showSelection() {
    const { tree, selected } = this.graph;
    const { name, fullName, location } = this.labels;
    const label = tree.label[selected];
    const figures = this.listFigures(selected).map((text) => element("span", {}, text));

    query(this.view, ".selection").replaceChildren(
      element("strong", { title: name[label] }, name[label]),
      ...figures.flatMap((figure) => [" · ", figure]),
    );
    query(this.view, "#origin").textContent = [fullName[label], location[label]]
      .filter(Boolean)
      .join(" · ");
    showTooltip([]);
  }

  /** As many of the last as leave each room for some of its name. */
  showCrumbs() {
    const { tree, zoomPath } = this.graph;
    const room = Math.min(Math.max(Math.floor(innerWidth / MIN_CRUMB_WIDTH) - 1, 1), MAX_CRUMBS);
    const last = zoomPath.slice(1).slice(-room);
    const crumb = (/** @type {number} */ node) => {
      const name = this.labels.name[tree.label[node]];
      const onclick = () => {
        this.graph.zoomTo(node);
        this.focus();
      };
      return element("button", { onclick, title: name }, name);
    };

    query(this.view, "#crumbs").replaceChildren(
      crumb(0),
      zoomPath.length > room + 1 ? "› … " : "",
      ...last.flatMap((node) => ["›", crumb(node)]),
    );
  }
}
