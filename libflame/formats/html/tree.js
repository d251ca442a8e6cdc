/* exported bisect, Tree */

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
    this.total = columns.total;
    this.self = columns.self;
    this.calls = columns.calls;
    this.cpu = columns.cpu;
    this.isComplete = columns.isComplete;
    this.size = this.parent.length;
    this.rowStarts = [0, 1];
    for (let end = 1; end < this.size; this.rowStarts.push(end)) end = this.childrenFrom(end);
    this.rows = this.rowStarts.length - 1;

    this.offset = new Float64Array(this.size);
    for (let node = 2; node < this.size; node++) {
      const isFirst = this.parent[node] !== this.parent[node - 1];
      this.offset[node] = isFirst ? this.offset[this.parent[node]] : this.end(node - 1);
    }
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
    return this.offset[node] + this.total[node];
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
   * The nodes whose labels `isMatch` accepts, heaviest first.
   * @param {LabelTest} isMatch
   */
  select(isMatch) {
    const nodes = [];
    for (let node = 1; node < this.size; node++) if (isMatch(this.label[node])) nodes.push(node);
    return nodes.sort((a, b) => this.total[b] - this.total[a]);
  }

  /**
   * The time of `nodes`, in which one that lies below another does not count again.
   * @param {number[]} nodes
   */
  sum(nodes) {
    const isCovered = new Uint8Array(this.size);

    for (const node of nodes) isCovered[node] = 1;
    for (let node = 1; node < this.size; node++) isCovered[node] |= isCovered[this.parent[node]];
    return nodes
      .filter((node) => !isCovered[this.parent[node]])
      .reduce((sum, node) => sum + this.total[node], 0);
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
