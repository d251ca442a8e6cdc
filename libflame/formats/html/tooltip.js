/* global byId, element */
/* exported showTooltip */

/**
 * Shows `lines` beside the pointer and inside the window, or nothing if there are none.
 * @param {string[]} lines
 * @param {{ clientX: number, clientY: number }} pointer
 */
function showTooltip(lines, { clientX, clientY } = { clientX: 0, clientY: 0 }) {
  const tooltip = byId("tooltip");

  tooltip.hidden = lines.length === 0;
  if (tooltip.hidden) return;

  tooltip.replaceChildren(...lines.filter(Boolean).map((line) => element("div", {}, line)));
  const { offsetWidth, offsetHeight } = tooltip;
  const x = Math.min(clientX + 14, innerWidth - offsetWidth - 8);
  const y = clientY + 18 + offsetHeight < innerHeight ? clientY + 18 : clientY - 10 - offsetHeight;
  tooltip.style.translate = `${x}px ${Math.max(y, 0)}px`;
}
