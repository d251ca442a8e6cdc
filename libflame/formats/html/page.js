// Every figure on this page was computed and formatted by the library: see flame-page-data.c.

/* global element, query, FlameGraph, Table, Tree */

const MAX_CRUMBS = 6;

const byId = (/** @type {string} */ id) => query(document, `#${id}`);
/** @type {PageData} */
const data = JSON.parse(byId("data").textContent ?? "");
const { labels } = data;
const findings = [...data.stalls, ...data.startups];
const tabs = [...query(document, "[role=tablist]").querySelectorAll("button")];
/** @type {HTMLInputElement} */
const searchEntry = query(document, "#search");
/** @type {HTMLSelectElement} */
const showSwitch = query(document, "#show");
/** @type {HTMLInputElement} */
const foldSwitch = query(document, "#fold");
let [shown] = data.views;
let wholeTree = new Tree(shown.tree);
const graph = new FlameGraph(byId("graph"), labels, wholeTree);
const table = new Table(byId("table-view"), labels, showLabel);

/** @type {string[] | null} */
let searchable = null;
/** @type {LabelTest | null} */
let isMatch = null;
/** @type {number[]} */
let matches = [];

/** @param {string} name */
function showView(name) {
  for (const tab of tabs) {
    const isShown = tab.id === `${name}-tab`;
    tab.setAttribute("aria-selected", String(isShown));
    tab.tabIndex = isShown ? 0 : -1;
    query(document, `#${tab.getAttribute("aria-controls")}`).hidden = !isShown;
  }
  byId("tooltip").hidden = true;
  showMatchCount();
}

/**
 * Puts the graph of `stall` into its tab, or that of the whole profile if that is null.
 * @param {Stall | null} stall
 */
function loadGraph(stall) {
  const tree = stall ? new Tree(stall.tree) : wholeTree;
  const isEmpty = tree.size === 1;

  byId("stall-banner").hidden = !stall;
  byId("stall-title").textContent = stall?.description ?? "";
  byId("graph-empty").textContent = stall
    ? "No scope was open and no stack was sampled during this stall"
    : shown.nothing.replace(/\.$/, "");
  byId("graph-empty").hidden = !isEmpty;
  for (const part of [byId("graph"), byId("crumbs"), query(document, "footer")])
    part.hidden = isEmpty;
  byId("graph-incomplete").hidden = tree.isComplete;

  graph.show(tree);
  highlightMatches();
}

/** @param {Stall | null} stall */
function showGraph(stall) {
  showView("graph");
  loadGraph(stall);
  if (stall) graph.reveal(graph.tree.findWidest(stall.culprit));
  byId("graph").focus();
}

/** Shows the view that the switches ask for. Scopes alone have no libraries to fold. */
function followSwitches() {
  const views = data.views.filter((view) => view.show === showSwitch.value);

  shown = views.find((view) => view.folds === foldSwitch.checked) ?? views[0];
  wholeTree = new Tree(shown.tree);
  foldSwitch.disabled = views.length === 1;
  byId("summary").textContent = shown.summary;
  table.show(shown.table);
  loadGraph(null);
}

/** @param {number} label */
function showLabel(label) {
  showGraph(null);
  graph.reveal(wholeTree.findWidest(label));
}

/**
 * The lines that describe a node of the graph, its name first.
 * @param {number} node
 */
function describe(node) {
  const { label, total, share, self, cpu, calls } = graph.tree;
  const cpuTime = cpu ? `CPU ${cpu[node]}` : "";
  const count = labels.sampled[label[node]] ? "estimated from samples" : calls[node];
  const figures = node === 0 ? [] : [`self ${self[node]}`, cpuTime, count];

  return [
    labels.name[label[node]],
    `total ${total[node]} (${share[node]})`,
    ...figures,
    labels.location[label[node]],
  ].filter(Boolean);
}

function showZoomAndSelection() {
  const path = graph.zoomPath;
  const crumb = (/** @type {number} */ node) =>
    element("button", { onclick: () => zoomAndFocus(node) }, labels.name[graph.tree.label[node]]);
  const last = path
    .slice(1)
    .slice(-MAX_CRUMBS)
    .flatMap((node) => ["›", crumb(node)]);

  byId("crumbs").replaceChildren(crumb(0), path.length > MAX_CRUMBS + 1 ? "› … " : "", ...last);
  byId("selection").textContent = describe(graph.selected).join(" · ");
  byId("tooltip").hidden = true;
  showMatchCount();
}

/** @param {number} node */
function zoomAndFocus(node) {
  graph.zoomTo(node);
  byId("graph").focus();
}

/** @param {Event} event */
function showTooltip(event) {
  /** @type {{ node: number | null, pointer: PointerEvent }} */
  const { node, pointer } = /** @type {CustomEvent} */ (event).detail;
  const tooltip = byId("tooltip");

  tooltip.hidden = node === null;
  if (node === null) return;

  tooltip.replaceChildren(...describe(node).map((line) => element("div", {}, line)));
  const x = Math.min(pointer.clientX + 14, innerWidth - tooltip.offsetWidth - 8);
  const below = pointer.clientY + 18;
  const y = below + tooltip.offsetHeight < innerHeight ? below : below - 28 - tooltip.offsetHeight;
  tooltip.style.translate = `${x}px ${y}px`;
}

function showMatchCount() {
  const inGraph = !byId("graph-view").hidden;
  const position = inGraph ? matches.indexOf(graph.selected) + 1 : 0;
  let count = byId("stalls-view").querySelectorAll("li:not([hidden])").length;

  if (inGraph) count = matches.length;
  else if (!byId("table-view").hidden) count = table.rows.length;

  const text = `${count.toLocaleString("en")} ${count === 1 ? "match" : "matches"}`;
  byId("matches").textContent = isMatch ? (position > 0 ? `${position} of ${text}` : text) : "";
}

function highlightMatches() {
  const { width } = graph.tree;

  matches = graph.highlight(isMatch).sort((a, b) => width[b] - width[a]);
  showMatchCount();
}

function search() {
  const fold = (/** @type {string} */ text) => text.normalize("NFKC").toLowerCase();
  const text = fold(searchEntry.value);

  if (!searchable)
    searchable = labels.name.map((name, label) => fold(`${name}\n${labels.location[label]}`));
  const found = searchable.map((candidate) => candidate.includes(text));
  isMatch = text === "" ? null : (label) => found[label];

  table.filter(isMatch);
  byId("stalls-view")
    .querySelectorAll("li")
    .forEach((item, index) => {
      item.hidden = !fold(findings[index].description).includes(text);
    });
  highlightMatches();
}

/** @param {KeyboardEvent} event */
function onSearchKey(event) {
  if (event.key !== "Enter" || matches.length === 0 || byId("graph-view").hidden) return;

  const index = matches.indexOf(graph.selected);
  const next = event.shiftKey ? Math.max(index, 0) - 1 : index + 1;
  graph.reveal(matches[(next + matches.length) % matches.length]);
}

/** @param {KeyboardEvent} event */
function onTabKey(event) {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!step) return;

  const index = tabs.findIndex((tab) => tab === event.target);
  const tab = tabs[(index + step + tabs.length) % tabs.length];
  tab.click();
  tab.focus();
}

/** @param {KeyboardEvent} event */
function onPageKey(event) {
  const isFind = event.key === "f" && (event.ctrlKey || event.metaKey);
  if (!isFind && (event.key !== "/" || event.target === searchEntry)) return;

  event.preventDefault();
  searchEntry.focus();
  searchEntry.select();
}

function listStalls() {
  const view = byId("stalls-view");

  for (const stall of findings) {
    const button = element(
      "button",
      { onclick: () => showGraph(stall) },
      element("span", {}, stall.description),
      element("span", { className: "dim" }, stall.place),
    );
    query(view, "ol").append(element("li", {}, button));
  }

  byId("stall-summary").textContent = data.stallSummary;
  byId("stall-summary").classList.toggle("empty", findings.length === 0);
  if (data.stallCount > 0) byId("stalls-tab").append(` (${data.stallCount})`);
}

showSwitch.value = shown.show;
showSwitch.hidden = data.views.every((view) => view.show === shown.show);
foldSwitch.checked = shown.folds;
byId("switches").hidden = data.views.length === 1;
byId("switches").addEventListener("change", followSwitches);
for (const note of data.notes) byId("notes").append(element("li", {}, note));
listStalls();

for (const tab of tabs) {
  tab.addEventListener("click", () => showView(tab.id.replace("-tab", "")));
  tab.addEventListener("keydown", onTabKey);
}
graph.addEventListener("change", showZoomAndSelection);
graph.addEventListener("hover", showTooltip);
byId("leave-stall").addEventListener("click", () => showGraph(null));
searchEntry.addEventListener("input", search);
searchEntry.addEventListener("keydown", onSearchKey);
document.addEventListener("keydown", onPageKey);

followSwitches();
showGraph(null);
