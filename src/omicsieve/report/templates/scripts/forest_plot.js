// One feature's effect in each cohort. Sizes travel as hundredths, and as 0 where it was not tested.
const FOREST = { left: 160, right: 340, top: 36, row: 18 };

function forestPlot(shared, position, name) {
  const { left, right, top, row } = FOREST;
  // Validation cohorts test the shortlist alone.
  const rows = shared.rows
    .filter(({ kind, sizes }) => kind !== "validation" || sizes[position])
    .map((own) => ({ ...own, sizes: (own.sizes[position] || []).map((size) => size / 100) }));
  const scaled = (size) => (shared.isRatio ? Math.log2(Math.max(size, 0.005)) : size);
  const spanned = rows.filter(({ kind }) => kind !== "random").flatMap(({ sizes }) => sizes);
  const [low, high] = paddedRange([0, ...spanned.map(scaled)]);
  const x = (at) => left + Math.min(Math.max((at - low) / (high - low), 0), 1) * (right - left);
  const bottom = top + row * (rows.length - 0.3);
  const spread = shared.heterogeneity[position];
  const svg = newDrawing(name, bottom + 44);
  svg.append(
    label(FRAME.width / 2, 15, shortened(name, 48) + (spread && `, I² = ${spread}`), {
      "font-weight": "bold",
    }),
    stroke(`M${left} ${bottom}H${right}`, GREY),
    stroke(`M${x(0)} ${top - 10}V${bottom}`, INK, { "stroke-dasharray": "4 3" }),
    label((left + right) / 2, bottom + 36, shared.axis),
  );
  for (const tick of roundTicks([low, high], 4)) {
    const text = tickText(shared.isRatio ? Number((2 ** tick).toPrecision(2)) : tick);
    svg.append(stroke(`M${x(tick)} ${bottom}v4`, GREY), label(x(tick), bottom + 18, text));
  }
  rows.forEach(({ label: title, kind, colour, sizes }, place) => {
    const y = top + row * place;
    const [size, from, to] = sizes.map((own) => own.toFixed(2));
    const numbers = size ? `${size} (${from} to ${to})` : shared.untested;
    svg.append(
      label(left - 8, y + 4, shortened(title, 22), { "text-anchor": "end" }),
      label(right + 10, y + 4, numbers, { "text-anchor": "start" }),
    );
    if (!size) return;
    const [middle, start, end] = sizes.map(scaled);
    const mark = ["pooled", "random"].includes(kind) ? "m-5 0l5 5 5-5-5-5z" : "m-3-3h6v6h-6z";
    const arrows =
      (start < low ? `M${left} ${y}l5 3v-6z` : "") + (end > high ? `M${right} ${y}l-5 3v-6z` : "");
    const path = `M${x(start)} ${y}H${x(end)}M${x(middle)} ${y}${mark}${arrows}`;
    svg.append(stroke(path, colour, { fill: colour, "stroke-width": 1.3 }));
  });
  return svg;
}
