/* exported byId, copyText, element, prepareCanvas, query, watchLooks */

/**
 * Strings among `children` become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
function element(tag, properties, ...children) {
  const result = Object.assign(document.createElement(tag), properties);
  result.append(...children);
  return result;
}

/**
 * An element that page.html is known to have.
 * @template {HTMLElement} [Found=HTMLElement]
 * @param {ParentNode} parent
 * @param {string} selector
 */
function query(parent, selector) {
  return /** @type {Found} */ (parent.querySelector(selector));
}

/** @param {string} id */
function byId(id) {
  return query(document, `#${id}`);
}

/**
 * Gives whether it worked. A page that came over plain HTTP has only the older way.
 * @param {string} text
 */
async function copyText(text) {
  /** @param {ClipboardEvent} event */
  function onCopy(event) {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  }

  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    document.addEventListener("copy", onCopy);
    const isCopied = document.execCommand("copy");
    document.removeEventListener("copy", onCopy);
    return isCopied;
  }
}

/**
 * Calls `draw` whenever `frame` has a new size or new colours.
 * @param {HTMLElement} frame
 * @param {() => void} draw
 */
function watchLooks(frame, draw) {
  new ResizeObserver(draw).observe(frame);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
}

/**
 * Clears a canvas, to be drawn on in CSS pixels. Gives `font`, and the style sheet's `colors`.
 * @param {CanvasRenderingContext2D} context
 * @param {string[]} colors
 * @returns {Record<string, string>}
 */
function prepareCanvas(context, colors) {
  const { canvas } = context;
  const style = getComputedStyle(canvas);

  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
  context.scale(devicePixelRatio, devicePixelRatio);
  context.textBaseline = "middle";
  return {
    font: `13px ${style.fontFamily}`,
    ...Object.fromEntries(colors.map((name) => [name, style.getPropertyValue(`--${name}`)])),
  };
}
