// A frame for the plots that the browser draws. Its look is in attributes, so that it can be saved.
const INK = "#1b2530";
const GREY = "#98a2ad";
const FRAME = { left: 78, right: 462, top: 28, bottom: 246, width: 480 };

const label = (x, y, text, attributes = {}) =>
  shape("text", { x, y, "text-anchor": "middle", fill: INK, ...attributes }, text);
const stroke = (d, colour, attributes = {}) =>
  shape("path", { d, stroke: colour, fill: "none", ...attributes });
const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
const tickText = (value) => String(Number(value.toPrecision(10)));

function paddedRange(values) {
  const seen = values.filter(Number.isFinite);
  const [low, high] = [Math.min(...seen), Math.max(...seen)];
  const margin = 0.05 * (high - low) || 1;
  return [low - margin, high + margin];
}

function roundTicks([low, high], most = 7) {
  const least = (high - low) / most;
  const step = [1, 2, 5, 10]
    .map((k) => k * 10 ** Math.floor(Math.log10(least)))
    .find((k) => k >= least);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, n) => (first + n) * step);
}

function newDrawing(name, height) {
  const look = { "font-family": "Arial, sans-serif", "font-size": 12, role: "img" };
  const viewBox = `0 0 ${FRAME.width} ${height}`;
  return shape("svg", { viewBox, ...look }, shape("title", {}, name));
}

// Each axis has a `range` and a `title`, and may have its own `ticks` and their `text`.
function newAxes(name, across, up, height) {
  const { left, right, top, bottom } = FRAME;
  const scale =
    ([low, high], from, to) =>
    (value) =>
      from + ((value - low) / (high - low)) * (to - from);
  const [x, y] = [scale(across.range, left, right), scale(up.range, bottom, top)];
  const svg = newDrawing(name, height);
  svg.append(
    label(left, 15, shortened(name, 48), { "text-anchor": "start", "font-weight": "bold" }),
    stroke(`M${left} ${top}V${bottom}H${right}`, GREY),
    label((left + right) / 2, bottom + 36, across.title),
    label(-(top + bottom) / 2, 18, up.title, { transform: "rotate(-90)" }),
  );
  for (const tick of across.ticks ?? roundTicks(across.range)) {
    svg.append(
      stroke(`M${x(tick)} ${bottom}v4`, GREY),
      label(x(tick), bottom + 18, tickText(tick)),
    );
  }
  for (const tick of roundTicks(up.range)) {
    const text = label(left - 7, y(tick) + 4, (up.text ?? tickText)(tick), {
      "text-anchor": "end",
    });
    svg.append(stroke(`M${left} ${y(tick)}h-4`, GREY), text);
  }
  return { svg, x, y };
}
