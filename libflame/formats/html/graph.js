/* global bisect, formatDuration, prepareCanvas, query, watchLooks */
/* exported FlameGraph */

const ROW_HEIGHT = 24;
const MARGIN = 10;
const MIN_BOX_WIDTH = 2;
const MIN_LABEL_WIDTH = 28;
const MIN_REVEALED_WIDTH = 80;
const GRAPH_COLORS = ["tone", "sampled-tone", "neutral", "muted", "text", "dim"];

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
    /** @type {Uint32Array | null} */
    this.matchesBefore = null;
    /** @type {Map<Tree, [number, number]>} */
    this.lastPlaces = new Map();
    /** @type {Record<string, string>} */
    this.theme = {};

    watchLooks(scroller, () => this.draw());
    scroller.addEventListener("scroll", () => this.draw());
    this.canvas.addEventListener("pointermove", (event) => this.hover(this.nodeAt(event), event));
    this.canvas.addEventListener("pointerleave", (event) => this.hover(null, event));
    this.canvas.addEventListener("click", (event) => {
      const node = this.nodeAt(event);
      if (node !== null) this.zoomTo(node);
    });
  }

  /**
   * A tree that was shown before comes back as it was left.
   * @param {Tree} tree
   */
  show(tree) {
    this.lastPlaces.set(this.tree, [this.zoomed, this.selected]);
    const [zoomed, selected] = this.lastPlaces.get(tree) ?? [0, 0];

    this.tree = tree;
    this.content.style.height = `${tree.rows * ROW_HEIGHT + 2 * MARGIN}px`;
    this.matchesBefore = null;
    this.zoomTo(zoomed, selected);
  }

  /**
   * Dims all but `nodes`, or nothing if that is null.
   * @param {number[] | null} nodes
   */
  highlight(nodes) {
    // With these running counts, a merged box knows at once whether it hides a match.
    const counts = new Uint32Array(this.tree.size + 1);

    for (const node of nodes ?? []) counts[node + 1] = 1;
    for (let node = 1; node < counts.length; node++) counts[node] += counts[node - 1];
    this.matchesBefore = nodes && counts;
    this.draw();
  }

  /**
   * @param {number} node
   * @param {number} selected
   */
  zoomTo(node, selected = node) {
    this.zoomed = node;
    this.zoomPath = this.tree.path(node);
    this.select(selected);
  }

  /**
   * Selects `node`, and zooms no further than it takes to see it.
   * @param {number} node
   */
  reveal(node) {
    const { total } = this.tree;
    const widest = (total[node] * innerWidth) / MIN_REVEALED_WIDTH;

    this.zoomTo(this.tree.path(node).find((ancestor) => total[ancestor] <= widest) ?? node, node);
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

  /**
   * Gives whether `key` means anything here.
   * @param {string} key
   */
  onKey(key) {
    if (key.startsWith("Arrow")) {
      const node = this.neighbor(key) ?? this.selected;
      if (this.isInView(node)) this.select(node);
      else this.reveal(node);
    } else if (["Enter", " ", "f", "F"].includes(key)) this.zoomTo(this.selected);
    else if (key === "Backspace") this.zoomTo(this.tree.parent[this.zoomed]);
    else if (["Escape", "0", "Home"].includes(key)) this.zoomTo(0);
    else return false;

    return true;
  }

  /** @param {number} position */
  toX(position) {
    const { offset, total } = this.tree;
    return ((position - offset[this.zoomed]) / total[this.zoomed]) * this.width;
  }

  /** @param {number} x */
  toPosition(x) {
    const { offset, total } = this.tree;
    return offset[this.zoomed] + (x / this.width) * total[this.zoomed];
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

    canvas.style.height = `${height}px`;
    this.width = canvas.clientWidth;
    this.theme = prepareCanvas(context, GRAPH_COLORS);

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
    // Among dimmed boxes, a pale one would not stand out.
    const tone = theme[isSampled && !matchesBefore ? "sampled-tone" : "tone"];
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
    const label = this.tree.label[node];
    // No character is narrower than two pixels, and a name may have millions.
    const read = (start = 0) => this.labels.name[label].slice(start, start + room / 2);
    const name = measure(read()) > room ? read(this.labels.prefixLength[label]) : read();
    const time = formatDuration(this.tree.total[node]);

    if (measure(name) > room) {
      const characters = [...name];
      const cut = (/** @type {number} */ length) => `${characters.slice(0, length).join("")}…`;
      const length = bisect(1, characters.length, (n) => measure(cut(n)) > room) - 1;

      context.fillText(length > 0 ? cut(length) : characters[0], x, y);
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
