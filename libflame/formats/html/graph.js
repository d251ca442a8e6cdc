/* global query */
/* exported FlameGraph, Tree */

const ROW_HEIGHT = 24;
const MARGIN = 10;
const MIN_BOX_WIDTH = 2;
const MIN_LABEL_WIDTH = 28;

/**
 * The first index in [start, end) at which `isPast` holds, or `end`.
 * @param {number} start
 * @param {number} end
 * @param {(index: number) => boolean} isPast
 */
function bisect(start, end, isPast) {
  while (start < end) {
    const middle = (start + end) >>> 1;
    if (isPast(middle)) end = middle;
    else start = middle + 1;
  }
  return start;
}

/**
 * A call tree, a column for each member of its nodes. Node 0 is the root. The order is breadth
 * first, so each row of the graph is a run of nodes, from left to right.
 */
class Tree {
  /** @param {TreeData} columns */
  constructor(columns) {
    this.label = columns.label;
    this.parent = columns.parent;
    this.offset = columns.offset;
    this.width = columns.width;
    this.total = columns.total;
    this.share = columns.share;
    this.self = columns.self;
    this.calls = columns.calls;
    this.cpu = columns.cpu;
    this.isComplete = columns.isComplete;
    this.size = this.parent.length;
    this.rowStarts = [0, 1];
    for (let end = 1; end < this.size; this.rowStarts.push(end)) end = this.childrenFrom(end);
    this.rows = this.rowStarts.length - 1;
  }

  /**
   * Where the children of `node` begin, or would if it had any.
   * @param {number} node
   */
  childrenFrom(node) {
    return bisect(1, this.size, (other) => this.parent[other] >= node);
  }

  /** @param {number} node */
  firstChild(node) {
    const child = this.childrenFrom(node);
    return this.parent[child] === node ? child : null;
  }

  /** @param {number} node */
  depth(node) {
    return bisect(0, this.rows, (row) => this.rowStarts[row + 1] > node);
  }

  /** @param {number} node */
  end(node) {
    return this.offset[node] + this.width[node];
  }

  /**
   * The first node of `row` that ends after `position`, or the end of the row.
   * @param {number} row
   * @param {number} position
   */
  find(row, position) {
    return bisect(
      this.rowStarts[row],
      this.rowStarts[row + 1],
      (node) => this.end(node) > position,
    );
  }

  /**
   * The widest node with `label`, or else the root.
   * @param {number | undefined} label
   */
  findWidest(label) {
    let widest = 0;
    for (let node = 1; node < this.size; node++)
      if (this.label[node] === label && (widest === 0 || this.width[node] > this.width[widest]))
        widest = node;
    return widest;
  }

  /**
   * From the root down to `node`.
   * @param {number} node
   */
  path(node) {
    const path = [node];
    while (node !== 0) path.push((node = this.parent[node]));
    return path.reverse();
  }
}

/**
 * Draws a Tree and moves through it. Only the rows in view are drawn, and what is too narrow to see
 * is merged and skipped by search, so the cost follows the window and not the profile.
 *
 * Sends "change" when the zoom or the selection has changed, and "hover" with the node under the
 * pointer.
 */
class FlameGraph extends EventTarget {
  /**
   * @param {HTMLElement} scroller
   * @param {Labels} labels
   * @param {Tree} tree
   */
  constructor(scroller, labels, tree) {
    super();
    this.scroller = scroller;
    this.labels = labels;
    this.tree = tree;
    this.content = query(scroller, "div");
    /** @type {HTMLCanvasElement} */
    this.canvas = query(scroller, "canvas");
    this.context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    this.zoomed = 0;
    this.zoomPath = [0];
    this.selected = 0;
    this.width = 0;
    /** @type {Record<string, string>} */
    this.theme = {};

    new ResizeObserver(() => this.draw()).observe(scroller);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
    scroller.addEventListener("scroll", () => this.draw());
    scroller.addEventListener("keydown", (event) => this.onKey(event));
    this.canvas.addEventListener("pointermove", (event) => this.hover(this.nodeAt(event), event));
    this.canvas.addEventListener("pointerleave", (event) => this.hover(null, event));
    this.canvas.addEventListener("click", (event) => {
      const node = this.nodeAt(event);
      if (node !== null) this.zoomTo(node);
    });
  }

  /** @param {Tree} tree */
  show(tree) {
    this.tree = tree;
    this.content.style.height = `${tree.rows * ROW_HEIGHT + 2 * MARGIN}px`;
    this.matchesBefore = null;
    this.zoomTo(0);
  }

  /**
   * Dims all but the labels that `isMatch` accepts, or nothing if it is null. Gives the nodes.
   * @param {LabelTest | null} isMatch
   */
  highlight(isMatch) {
    const { size, label } = this.tree;
    const matches = [];

    // With these running counts, a merged box knows at once whether it hides a match.
    const matchesBefore = isMatch && new Uint32Array(size + 1);
    for (let node = 1; matchesBefore && node < size; node++) {
      if (isMatch(label[node])) matches.push(node);
      matchesBefore[node + 1] = matches.length;
    }
    this.matchesBefore = matchesBefore;
    this.draw();
    return matches;
  }

  /** @param {number} node */
  zoomTo(node) {
    this.zoomed = node;
    this.zoomPath = this.tree.path(node);
    this.select(node);
  }

  /**
   * Selects `node`, and zooms no further than it takes to see it.
   * @param {number} node
   */
  reveal(node) {
    const { width } = this.tree;
    const widest = (width[node] * this.canvas.clientWidth) / MIN_LABEL_WIDTH;

    this.zoomed = this.tree.path(node).find((ancestor) => width[ancestor] <= widest) ?? node;
    this.zoomPath = this.tree.path(this.zoomed);
    this.select(node);
  }

  /** @param {number} node */
  select(node) {
    const top = this.tree.depth(node) * ROW_HEIGHT;
    const lowest = top + ROW_HEIGHT + 2 * MARGIN - this.scroller.clientHeight;

    this.selected = node;
    this.dispatchEvent(new Event("change"));
    this.scroller.scrollTop = Math.min(Math.max(this.scroller.scrollTop, lowest), top);
    this.draw();
  }

  /**
   * @param {number | null} node
   * @param {PointerEvent} pointer
   */
  hover(node, pointer) {
    this.canvas.style.cursor = node === null ? "" : "pointer";
    this.dispatchEvent(new CustomEvent("hover", { detail: { node, pointer } }));
  }

  /** @param {number} node */
  isInView(node) {
    const depth = this.zoomPath.length - 1;
    const path = this.tree.path(node);
    return path[depth] === this.zoomed || this.zoomPath[path.length - 1] === node;
  }

  /**
   * The node that an arrow key leads to, or null.
   * @param {string} key
   */
  neighbor(key) {
    const { tree, selected } = this;

    if (key === "ArrowUp") return tree.parent[selected];
    if (key === "ArrowDown")
      return this.zoomPath[tree.depth(selected) + 1] ?? tree.firstChild(selected);

    const next = selected + (key === "ArrowLeft" ? -1 : 1);
    return next >= 0 && next < tree.size && tree.depth(next) === tree.depth(selected) ? next : null;
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    if (event.ctrlKey || event.altKey || event.metaKey) return;

    if (event.key.startsWith("Arrow")) {
      const node = this.neighbor(event.key) ?? this.selected;
      if (this.isInView(node)) this.select(node);
      else this.reveal(node);
    } else if (["Enter", " ", "f", "F"].includes(event.key)) this.zoomTo(this.selected);
    else if (["Escape", "Backspace"].includes(event.key))
      this.zoomTo(this.tree.parent[this.zoomed]);
    else if (["0", "Home"].includes(event.key)) this.zoomTo(0);
    else return;

    event.preventDefault();
  }

  /** @param {number} position */
  toX(position) {
    const { offset, width } = this.tree;
    return ((position - offset[this.zoomed]) / width[this.zoomed]) * this.width;
  }

  /** @param {number} x */
  toPosition(x) {
    const { offset, width } = this.tree;
    return offset[this.zoomed] + (x / this.width) * width[this.zoomed];
  }

  /** @param {MouseEvent} event */
  nodeAt({ offsetX, offsetY }) {
    const { tree } = this;
    const row = Math.floor((offsetY + this.scroller.scrollTop - MARGIN) / ROW_HEIGHT);

    if (row < 0 || row >= tree.rows) return null;
    if (row < this.zoomPath.length) return this.zoomPath[row];

    const position = this.toPosition(offsetX);
    const node = tree.find(row, position);
    return node < tree.rowStarts[row + 1] && tree.offset[node] <= position ? node : null;
  }

  draw() {
    const { canvas, context, scroller } = this;
    if (scroller.clientHeight === 0) return;

    const height = Math.min(scroller.clientHeight, this.content.clientHeight);
    const style = getComputedStyle(scroller);

    this.width = canvas.clientWidth;
    this.theme = Object.fromEntries(
      ["tone", "sampled-tone", "neutral", "muted", "text", "dim"].map((name) => [
        name,
        style.getPropertyValue(`--${name}`),
      ]),
    );
    canvas.style.height = `${height}px`;
    canvas.width = Math.round(this.width * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    context.scale(devicePixelRatio, devicePixelRatio);
    this.theme.font = `13px ${style.fontFamily}`;
    context.textBaseline = "middle";

    const top = Math.round(scroller.scrollTop) - MARGIN;
    const end = Math.min(Math.ceil((top + height) / ROW_HEIGHT), this.tree.rows);
    for (let row = Math.max(Math.floor(top / ROW_HEIGHT), 0); row < end; row++)
      this.drawRow(row, row * ROW_HEIGHT - top);
  }

  /**
   * @param {number} row
   * @param {number} y
   */
  drawRow(row, y) {
    const { tree } = this;

    if (row < this.zoomPath.length) {
      this.drawBox(this.zoomPath[row], this.zoomPath[row] + 1, 0, this.width, y);
      return;
    }

    const rowEnd = tree.rowStarts[row + 1];
    let node = tree.find(row, tree.offset[this.zoomed]);

    while (node < rowEnd && tree.offset[node] < tree.end(this.zoomed)) {
      const left = this.toX(tree.offset[node]);
      const next = Math.max(tree.find(row, this.toPosition(left + MIN_BOX_WIDTH)), node + 1);

      this.drawBox(node, next, left, this.toX(tree.end(next - 1)), y);
      node = next;
    }
  }

  /**
   * One box for the nodes from `first` up to `next`.
   * @param {number} first
   * @param {number} next
   * @param {number} left
   * @param {number} right
   * @param {number} y
   */
  drawBox(first, next, left, right, y) {
    const { context, matchesBefore, theme } = this;
    const label = this.tree.label[first];
    const isSampled = this.labels.sampled[label];
    const tone = theme[isSampled ? "sampled-tone" : "tone"];
    const x = Math.round(left);
    const span = Math.round(right) - x;
    const width = span > 3 ? span - 1 : Math.max(span, 1);
    const isDimmed = matchesBefore
      ? matchesBefore[next] === matchesBefore[first]
      : first < this.zoomed;

    if (isDimmed) context.fillStyle = theme.muted;
    else if (first === 0) context.fillStyle = theme.neutral;
    else context.fillStyle = `hsl(${this.labels.hue[label]} ${tone})`;

    context.beginPath();
    context.roundRect(x, y, width, ROW_HEIGHT - 1, width > 8 && !isSampled ? 3 : 0);
    context.fill();

    if (this.selected !== 0 && first <= this.selected && this.selected < next) {
      context.strokeStyle = theme.text;
      context.lineWidth = 2;
      context.beginPath();
      context.roundRect(x + 1, y + 1, Math.max(width - 2, 0), ROW_HEIGHT - 3, 2);
      context.stroke();
    }

    if (width >= MIN_LABEL_WIDTH) {
      context.font = isSampled ? `italic ${theme.font}` : theme.font;
      context.fillStyle = isDimmed ? theme.dim : theme.text;
      this.drawLabel(first, x + 6, y + ROW_HEIGHT / 2, width - 12);
    }
  }

  /**
   * @param {number} node
   * @param {number} x
   * @param {number} y
   * @param {number} room
   */
  drawLabel(node, x, y, room) {
    const { context } = this;
    const measure = (/** @type {string} */ text) => context.measureText(text).width;
    // No character is narrower than two pixels, and a name may have millions.
    const name = this.labels.name[this.tree.label[node]].slice(0, room / 2);
    const time = this.tree.total[node];

    if (measure(name) > room) {
      const characters = [...name];
      const cut = (/** @type {number} */ length) => `${characters.slice(0, length).join("")}…`;
      const length = bisect(1, characters.length, (n) => measure(cut(n)) > room) - 1;

      if (length > 0) context.fillText(cut(length), x, y);
      return;
    }

    context.fillText(name, x, y);
    if (measure(name) + measure(time) + 16 <= room) {
      context.globalAlpha = 0.75;
      context.fillText(time, x + room - measure(time), y);
      context.globalAlpha = 1;
    }
  }
}
