// Puts the views together. A tab and a subject say what is shown, and both are in the address, so
// that Back returns to them. The figures come from the library: see flame-page-data.c.

/* global byId, copyReport, element, query, showTooltip */
/* global FramesView, GraphView, Search, SubjectList, Table, Tabs, Tree */

const CONTROLS = "button, input, select, summary";

/** @type {PageData} */
const data = JSON.parse(byId("data").textContent ?? "");
const { labels, summary, stalls, frames: frameData } = data;
/** @type {HTMLSelectElement} */
const showSwitch = query(document, "#show");
/** @type {HTMLInputElement} */
const foldSwitch = query(document, "#fold");
/** @type {Map<Subject, Tree>} */
const trees = new Map();

/** The whole profile, as the switches ask for it. */
let [whole] = data.views;
/** @type {Subject | undefined} */
let subject;

const tabs = new Tabs(query(document, "[role=tablist]"), go);
const graphView = new GraphView(byId("graph-view"), labels, getTree(whole));
const { graph } = graphView;
const table = new Table(byId("table-view"), labels, showLabel);
const framesView = new FramesView(byId("frames-view"), frameData, openSubject);
const lists = [
  new SubjectList(byId("stalls-view"), [...stalls.list, ...stalls.startups], openSubject),
  new SubjectList(byId("summary-view"), summary.findings, openSubject),
  new SubjectList(byId("frames-view"), frameData.worst, openSubject),
];
const subjects = lists.flatMap((list) => list.subjects);
const search = new Search(byId("search-bar"), labels, graph, () => go("graph"));

/** @param {Subject} owner */
function getTree(owner) {
  const tree = trees.get(owner) ?? new Tree(owner.tree);

  trees.set(owner, tree);
  return tree;
}

/** @param {string} tab */
function go(tab, wanted = subject) {
  if (tab !== tabs.shown || wanted?.id !== subject?.id)
    location.hash = wanted?.id ? `${tab}/${wanted.id}` : tab;
  followAddress();
}

function followAddress() {
  const [tab, id] = location.hash.slice(1).split("/");
  const previous = subject;
  const focused = /** @type {HTMLElement} */ (document.activeElement);

  tabs.show(tabs.has(tab) ? tab : data.firstTab);
  byId("subject").hidden = tabs.shown !== "graph" && tabs.shown !== "table";
  showSubject(subjects.find((candidate) => candidate.id === id) ?? whole);
  showTooltip([]);

  const isFocusLost = focused.closest("[hidden]") || focused.matches("body, [role=tab]");
  if (isFocusLost && !focused.matches("[aria-selected=true]")) focusView(previous);
}

/** @param {Subject} wanted */
function showSubject(wanted) {
  if (wanted === subject) return;

  const isFirstVisit = !trees.has(wanted);

  subject = wanted;
  byId("banner").hidden = wanted === whole;
  byId("banner-title").textContent = byId("banner-title").title = wanted.title;
  byId("copy").hidden = !wanted.report;
  byId("switches").hidden = wanted !== whole || data.views.length === 1;
  graphView.show(getTree(wanted), wanted.nothing);
  table.show(wanted.table);
  search.update(findDetour);
  if (isFirstVisit && wanted.culprit) revealName(wanted.culprit);
}

/** @param {Subject} [listed] gets the focus if the view lists it */
function focusView(listed) {
  tabs.focus();
  if (tabs.shown === "graph") graphView.focus();
  if (tabs.shown === "frames") framesView.focus();
  if (listed) for (const list of lists) list.focus(listed);
}

/** @param {Subject} wanted */
function openSubject(wanted) {
  go("graph", wanted);
  graphView.focus();
}

/**
 * Selects the heaviest box that is called as `label` is, wherever in the source it may be.
 * @param {number} label
 */
function revealName(label) {
  const { name, sampled } = labels;
  const nodes = graph.tree.select((other) => name[other] === name[label]);
  const alike = nodes.find((node) => sampled[graph.tree.label[node]] === sampled[label]);

  graph.reveal(alike ?? nodes[0] ?? 0);
}

/** @param {number} label */
function showLabel(label) {
  go("graph");
  revealName(label);
}

/** @param {View} view */
function showWhole(view) {
  whole = view;
  showSwitch.value = view.show;
  foldSwitch.checked = view.folds;
  foldSwitch.disabled = view.show === "scopes";
  byId("totals").textContent = view.totals;
  followAddress();
}

function followSwitches() {
  const views = data.views.filter((view) => view.show === showSwitch.value);

  showWhole(views.find((view) => view.folds === foldSwitch.checked) ?? views[0]);
}

/**
 * Where else to find what the graph lacks: it may be too light, folded, or sampled only in stalls.
 * @param {LabelTest} isMatch
 * @returns {Detour | null}
 */
function findDetour(isMatch) {
  const hasRow = (/** @type {Subject} */ { table }) => table.label.some(isMatch);
  const view = [whole, ...data.views].find(hasRow);

  if (subject && hasRow(subject)) return { title: "Show in Table", follow: () => go("table") };
  if (view) {
    const follow = () => {
      showWhole(view);
      openSubject(view);
    };
    return { title: view === whole ? "Show in Whole Profile" : "Show Hidden Names", follow };
  }

  const list = lists.find(({ subjects }) => subjects.some((listed) => search.finds(listed)));
  if (!list) return null;
  return { title: "Show in List", follow: () => go(list.view.id.replace("-view", "")) };
}

function followSearch() {
  table.filter(search.isMatch);
  for (const list of lists) list.filter((listed) => search.finds(listed));
  search.update(findDetour);
}

/**
 * Gives whether `key` meant anything. A view's keys work wherever the focus is, unless they have a
 * meaning there.
 * @param {string} key
 * @param {Element} focused
 */
function onKey(key, focused) {
  if (key === "Escape") {
    search.clear();
    if (search.bar.contains(focused)) focusView();
  } else if (focused === search.entry) {
    return false;
  } else if (key === "/") {
    search.focus();
    return true;
  } else if (focused.matches(["Enter", " "].includes(key) ? CONTROLS : "select")) {
    return false;
  }

  if (tabs.shown === "frames") return framesView.onKey(key);
  if (tabs.shown === "graph") return graphView.onKey(key);
  return ["Escape", "0"].includes(key) && graph.onKey(key);
}

/** @param {KeyboardEvent} event */
function onPageKey(event) {
  if (event.defaultPrevented || event.altKey || event.isComposing) return;

  if (!event.ctrlKey && !event.metaKey) {
    if (onKey(event.key, /** @type {Element} */ (event.target))) event.preventDefault();
  } else if (event.key === "f") {
    search.focus();
    event.preventDefault();
  }
}

/** What stays the same whatever is shown. In a small window, the notes begin as one line. */
function showSentences() {
  /** @type {HTMLDetailsElement} */
  const notes = query(document, "#notes");
  const [first, ...rest] = data.notes;

  notes.hidden = data.notes.length === 0;
  notes.open = matchMedia("(min-width: 601px) and (min-height: 501px)").matches;
  notes.append(element("summary", {}, first), ...rest.map((note) => element("p", {}, note)));

  byId("figures").textContent = byId("frame-figures").textContent = summary.figures;
  byId("nothing-found").textContent = summary.nothing;
  byId("summary-notes").textContent = summary.notes.join(" ");
  byId("stall-figures").textContent = stalls.figures;
  byId("stall-figures").className = stalls.list.length === 0 ? "empty" : "lead";
  if (stalls.count > 0) byId("stalls-tab").append(` (${stalls.count.toLocaleString("en")})`);
  if (data.filter) byId("filter").textContent = `Only names that match “${data.filter}”`;
}

showSentences();
showSwitch.hidden = data.views.every((view) => view.show === whole.show);
byId("frames-tab").hidden = frameData.number.length === 0;

byId("switches").addEventListener("change", followSwitches);
byId("copy").addEventListener("click", () => subject && copyReport(subject, byId("copy")));
byId("leave").addEventListener("click", () => go(tabs.shown, whole));
search.addEventListener("change", followSearch);
document.addEventListener("keydown", onPageKey);
window.addEventListener("hashchange", followAddress);

showWhole(whole);
followSearch();
