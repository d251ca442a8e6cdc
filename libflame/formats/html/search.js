/* global formatCount, formatDuration, formatShare, query */
/* exported Search */

/**
 * One spelling for all cases, and for both ways to write an accent.
 * @param {string} text
 */
function foldText(text) {
  return text.normalize("NFKC").toLowerCase();
}

/**
 * The search bar. It counts and steps through the matches in a graph, and sends "change" when its
 * text has changed, so that the other views can follow.
 */
class Search extends EventTarget {
  /**
   * @param {HTMLElement} bar
   * @param {Labels} labels
   * @param {FlameGraph} graph
   * @param {() => void} showGraph brings `graph` into view
   */
  constructor(bar, labels, graph, showGraph) {
    super();
    this.bar = bar;
    this.labels = labels;
    this.graph = graph;
    this.showGraph = showGraph;
    /** @type {HTMLInputElement} */
    this.entry = query(bar, "input");
    /** @type {string[] | null} */
    this.searchable = null;
    this.text = "";
    /** @type {LabelTest | null} */
    this.isMatch = null;
    /** @type {number[]} */
    this.matches = [];
    this.time = "";
    /** @type {Detour | null} */
    this.detour = null;

    this.entry.addEventListener("input", () => this.setText(this.entry.value));
    bar.addEventListener("keydown", (event) => this.onKey(event));
    query(bar, "#previous").addEventListener("click", () => this.step(-1));
    query(bar, "#next").addEventListener("click", () => this.step(1));
    query(bar, "#detour").addEventListener("click", () => this.detour?.follow());
    graph.addEventListener("change", () => this.showStatus());
  }

  focus() {
    this.entry.focus();
    this.entry.select();
  }

  clear() {
    this.entry.value = "";
    this.setText("");
  }

  /** @param {string} typed */
  setText(typed) {
    const { name, fullName, location } = this.labels;
    const text = foldText(typed).trim();
    if (text === this.text) return;

    if (!this.searchable)
      this.searchable = name.map((_, i) => foldText(`${name[i]}\n${fullName[i]}\n${location[i]}`));
    const found = this.searchable.map((candidate, label) => label > 0 && candidate.includes(text));

    this.text = text;
    this.isMatch = text === "" ? null : (label) => found[label];
    this.dispatchEvent(new Event("change"));
  }

  /**
   * Whether the sentence about `subject`, or any of its names, matches.
   * @param {Subject} subject
   */
  finds({ title, table, tree }) {
    const { isMatch, text } = this;

    if (!isMatch || foldText(title).includes(text)) return true;
    return table.label.some(isMatch) || tree.label.some(isMatch);
  }

  /**
   * Searches the graph anew.
   * @param {(isMatch: LabelTest) => Detour | null} findDetour is asked if it has no match
   */
  update(findDetour) {
    const { graph, isMatch } = this;
    const { tree } = graph;

    this.matches = isMatch ? tree.select(isMatch) : [];
    this.detour = isMatch && this.matches.length === 0 ? findDetour(isMatch) : null;

    const time = tree.sum(this.matches);
    const bound = tree.isComplete ? "" : "at least ";
    this.time = `${bound}${formatDuration(time)} (${formatShare(time, tree.total[0])})`;
    graph.highlight(isMatch && this.matches);
    this.showStatus();
  }

  showStatus() {
    const { bar, detour, matches } = this;
    const position = matches.indexOf(this.graph.selected) + 1;
    const count = formatCount(matches.length, "match", "matches");
    let status = `${position > 0 ? `${position} of ` : ""}${count} · ${this.time}`;

    if (matches.length === 0) status = detour ? "Not in this graph" : "No matches";
    query(bar, "#matches").textContent = this.isMatch ? status : "";
    query(bar, "#steps").hidden = matches.length === 0;
    query(bar, "#detour").hidden = !detour;
    query(bar, "#detour").textContent = detour?.title ?? "";
  }

  /** @param {number} step */
  step(step) {
    const { graph, matches } = this;
    const index = matches.indexOf(graph.selected);
    const next = index < 0 && step < 0 ? -1 : index + step;

    this.showGraph();
    graph.reveal(matches[(next + matches.length) % matches.length]);
  }

  /**
   * Enter moves the focus on to the button. There it still steps, and the graph's keys work too.
   * @param {KeyboardEvent} event
   */
  onKey(event) {
    const next = query(this.bar, "#next");
    if (event.key !== "Enter" || event.isComposing) return;
    if (event.target !== this.entry && event.target !== next) return;

    event.preventDefault();
    if (this.matches.length === 0) {
      this.detour?.follow();
      return;
    }
    next.focus();
    this.step(event.shiftKey ? -1 : 1);
  }
}
