/* global element, formatDuration, query, showTooltip, FrameChart */
/* exported FramesView */

/** The chart of frames with what goes around it: the legend, and a frame's details. */
class FramesView {
  /**
   * @param {HTMLElement} view
   * @param {Frames} frames
   * @param {(subject: Subject) => void} open
   */
  constructor(view, frames, open) {
    this.view = view;
    this.frames = frames;
    this.open = open;
    this.chart = new FrameChart(query(view, "#chart"), frames);

    const { chart } = this;
    const { canvas } = chart;

    chart.addEventListener("change", () => this.showSelection());
    canvas.addEventListener("pointerleave", () => showTooltip([]));
    canvas.addEventListener("pointermove", (event) => {
      const frame = chart.frameAt(event);
      canvas.style.cursor = frame !== undefined && this.findSubject(frame) ? "pointer" : "";
      showTooltip(frame === undefined ? [] : this.describe(frame), event);
    });
    canvas.addEventListener("click", (event) => {
      const frame = chart.frameAt(event);
      if (frame !== undefined) this.activate(frame);
    });
    query(view, "#zoom-in").addEventListener("click", () => chart.onKey("+"));
    query(view, "#zoom-out").addEventListener("click", () => chart.onKey("-"));

    this.showLimits();
    this.showLegend();
    if (chart.size > 0) this.showSelection();
  }

  focus() {
    this.chart.card.focus();
  }

  /** @param {string} key */
  onKey(key) {
    if (key === "Enter") this.activate(this.chart.selected);
    else if (this.chart.onKey(key)) this.focus();
    else return false;

    return true;
  }

  /** @param {number} frame */
  findSubject(frame) {
    return this.frames.worst.find(({ id }) => id === `frame-${this.frames.number[frame]}`);
  }

  /** @param {number} frame */
  activate(frame) {
    const subject = this.findSubject(frame);

    this.chart.select(frame);
    if (subject) this.open(subject);
  }

  /** @param {number} frame */
  describe(frame) {
    const { number, start, late, phases, loops } = this.frames;
    const duration = formatDuration(this.chart.durations[frame]);
    const loop = loops.filter(({ first }) => first <= number[frame]).pop();

    return [
      `Frame ${number[frame].toLocaleString("en")}`,
      late[frame] ? `${duration}, late` : duration,
      ...phases.flatMap(({ name, time }) =>
        time[frame] > 0 ? `${name} ${formatDuration(time[frame])}` : [],
      ),
      `at ${formatDuration(start[frame])}`,
      ...(loop?.name ? [`in ${loop.name}`] : []),
    ];
  }

  showSelection() {
    const [name, ...figures] = this.describe(this.chart.selected);

    query(this.view, ".selection").replaceChildren(
      element("strong", {}, name),
      ...figures.flatMap((figure) => [" · ", element("span", {}, figure)]),
    );
    showTooltip([]);
  }

  /** Says what the page leaves out, for the sake of its size. */
  showLimits() {
    const { step, lateCount, worst } = this.frames;

    query(this.view, "#frame-limits").textContent = [
      ...(step > 1 ? [`The page has only the worst of every ${step} frames.`] : []),
      ...(lateCount > worst.length ? [`Only the ${worst.length} worst frames have a graph.`] : []),
    ].join(" ");
  }

  /** Has only what the chart has. */
  showLegend() {
    const add = (/** @type {string} */ name, /** @type {string} */ color) => {
      const item = element("li", {}, name);
      item.style.setProperty("--swatch", `var(--${color})`);
      query(this.view, "#legend").append(item);
    };

    this.frames.phases.forEach(({ name, time }, index) => {
      if (time.some(Boolean)) add(name, `phase-${index}`);
    });
    if (this.frames.late.includes(1)) add("late", "late");
  }
}
