/* global formatDuration, prepareCanvas, query, watchLooks */
/* exported FrameChart */

const MIN_BAR_WIDTH = 3;
const MAX_BAR_WIDTH = 24;
/** Above the bars, for the marks of late frames. */
const HEADROOM = 12;
/** In refresh intervals. A longer bar is cut, so that one hang does not flatten all the others. */
const MIN_SCALE = 1.5;
const MAX_SCALE = 5;

/**
 * A bar for each frame, split by phase. Where frames outnumber the bars that fit, a bar is the
 * worst of several. Sends "change" when the zoom or the selection has changed.
 */
class FrameChart extends EventTarget {
  /**
   * @param {HTMLElement} card
   * @param {Frames} frames
   */
  constructor(card, frames) {
    super();
    this.card = card;
    this.frames = frames;
    /** @type {HTMLCanvasElement} */
    this.canvas = query(card, "canvas");
    this.context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    this.size = frames.number.length;
    this.durations = frames.number.map((_, frame) =>
      frames.phases.reduce((sum, phase) => sum + phase.time[frame], 0),
    );
    this.first = 0;
    this.span = this.size;
    this.selected = this.findWorst(0, this.size);
    /** @type {number[]} */
    this.bars = [];
    this.barWidth = 1;

    watchLooks(card, () => this.draw());
  }

  /**
   * @param {MouseEvent} event
   * @returns {number | undefined}
   */
  frameAt({ offsetX }) {
    return this.bars[Math.floor(offsetX / this.barWidth)];
  }

  /**
   * The longest late frame in [first, end), or else the longest.
   * @param {number} first
   * @param {number} end
   */
  findWorst(first, end) {
    const { late } = this.frames;
    let worst = first;

    for (let frame = first + 1; frame < end; frame++)
      if ((late[frame] - late[worst] || this.durations[frame] - this.durations[worst]) > 0)
        worst = frame;
    return worst;
  }

  /** @param {number} frame */
  select(frame) {
    this.selected = Math.min(Math.max(frame, 0), this.size - 1);
    this.first = Math.min(Math.max(this.first, this.selected + 1 - this.span), this.selected);
    this.dispatchEvent(new Event("change"));
    this.draw();
  }

  /**
   * Shows about `span` frames around the selected one.
   * @param {number} span
   */
  zoomTo(span) {
    const fewest = Math.ceil(this.canvas.clientWidth / MAX_BAR_WIDTH);

    this.span = Math.min(Math.max(Math.round(span), fewest), this.size);
    this.first = Math.min(Math.max(this.selected - (this.span >> 1), 0), this.size - this.span);
    this.select(this.selected);
  }

  /**
   * Gives whether `key` means anything here.
   * @param {string} key
   */
  onKey(key) {
    const { selected, span } = this;
    const { late } = this.frames;
    const selectIfAny = (/** @type {number} */ frame) => this.select(frame < 0 ? selected : frame);

    if (key === "ArrowLeft") this.select(selected - 1);
    else if (key === "ArrowRight") this.select(selected + 1);
    else if (key === "p") selectIfAny(late.slice(0, selected).lastIndexOf(1));
    else if (key === "n") selectIfAny(late.indexOf(1, selected + 1));
    else if (key === "+" || key === "=") this.zoomTo(span / 4);
    else if (key === "-") this.zoomTo(span * 4);
    else if (key === "0" || key === "Escape") this.zoomTo(this.size);
    else return false;

    return true;
  }

  draw() {
    const { canvas, context, first, span } = this;
    if (canvas.clientWidth === 0 || this.size === 0) return;

    const count = Math.min(span, Math.floor(canvas.clientWidth / MIN_BAR_WIDTH));
    const getFirst = (/** @type {number} */ bar) => first + Math.floor((bar * span) / count);
    const phases = this.frames.phases.map((_, index) => `phase-${index}`);
    const theme = prepareCanvas(context, [...phases, "late", "text", "card", "line"]);

    this.barWidth = Math.min(canvas.clientWidth / count, MAX_BAR_WIDTH);
    this.bars = Array.from({ length: count }, (_, bar) =>
      this.findWorst(getFirst(bar), getFirst(bar + 1)),
    );

    const interval = Math.max(...this.bars.map((frame) => this.frames.interval[frame]));
    const longest = Math.max(...this.bars.map((frame) => this.durations[frame]));
    const top = Math.min(Math.max(longest, MIN_SCALE * interval), MAX_SCALE * interval);
    const toY = (/** @type {number} */ time) =>
      Math.round(HEADROOM + (canvas.clientHeight - HEADROOM) * Math.max(1 - time / top, 0));

    this.bars.forEach((frame, bar) => {
      const isSelected = getFirst(bar) <= this.selected && this.selected < getFirst(bar + 1);
      this.drawBar(frame, bar, isSelected, toY, theme);
    });
    this.drawIntervalLabel(toY, theme);
  }

  /**
   * @param {number} frame
   * @param {number} bar
   * @param {boolean} isSelected
   * @param {(time: number) => number} toY
   * @param {Record<string, string>} theme
   */
  drawBar(frame, bar, isSelected, toY, theme) {
    const { context, frames } = this;
    const x = Math.round(bar * this.barWidth);
    const slot = Math.round((bar + 1) * this.barWidth) - x;
    /** @type {(color: string, top: number, bottom: number, width?: number) => void} */
    const fill = (color, top, bottom, width = slot - 1) => {
      context.fillStyle = theme[color];
      context.fillRect(x, top, width, bottom - top);
    };
    let time = 0;

    if (isSelected) fill("line", 0, toY(0));
    frames.phases.forEach((phase, index) => {
      fill(`phase-${index}`, toY(time + phase.time[frame]), toY(time));
      time += phase.time[frame];
    });
    if (toY(time) === toY(0)) fill(`phase-${frames.phases.length - 1}`, toY(0) - 1, toY(0));
    if (frames.late[frame]) fill("late", toY(time) - 7, toY(time) - 3);
    if (isSelected) fill("text", 0, 3);
    fill("text", toY(frames.interval[frame]), toY(frames.interval[frame]) + 1, slot);
  }

  /**
   * @param {(time: number) => number} toY
   * @param {Record<string, string>} theme
   */
  drawIntervalLabel(toY, theme) {
    const { context } = this;
    const interval = this.frames.interval[this.bars[0]];
    const text = formatDuration(interval);

    context.font = theme.font;
    context.lineWidth = 4;
    context.lineJoin = "round";
    context.strokeStyle = theme.card;
    context.strokeText(text, 4, toY(interval) - 9);
    context.fillStyle = theme.text;
    context.fillText(text, 4, toY(interval) - 9);
  }
}
