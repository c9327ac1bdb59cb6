// One feature's values. `own` has its `profile`, and its single `values` if those were kept.
const dot = (cx, cy, fill, count) =>
  shape("circle", { cx, cy, r: count < 60 ? 3.6 : 2.3, fill, "fill-opacity": 0.55 });

const detected = (seen, size) => `${counted(seen)} of ${counted(size)} detected`;
const total = (numbers) => numbers.reduce((a, b) => a + b);

// Takes each dot's subject and place.
function pairLines(dots) {
  const bySubject = new Map();
  for (const { subject, at } of dots.toSorted((a, b) => a.at[0] - b.at[0]))
    bySubject.set(subject, [...(bySubject.get(subject) ?? []), at.join(" ")]);
  return [...bySubject.values()]
    .filter((places) => places.length > 1)
    .map((places) => stroke(`M${places.join("L")}`, GREY, { class: "pair", opacity: 0.45 }));
}

function boxPlot(shared, own) {
  const { groups, colours } = shared;
  const range = paddedRange([...own.profile.flat(), ...(own.values ?? [])]);
  const room = (FRAME.right - FRAME.left) / groups.length;
  const longest = Math.max(...groups.map((group) => group.length));
  const sizes = shared.sizes.map((size, place) =>
    own.seen ? detected(own.seen[place], size) : `n = ${counted(size)}`,
  );
  const widest = Math.max(...sizes.map((size) => size.length));
  const isSlanted = 7 * longest > room || room < Math.max(56, 6.2 * widest);
  const height = isSlanted ? 290 + 7.5 * (Math.min(longest, 20) + Math.max(widest, 6)) : 290;
  const across = { range: [-0.5, groups.length - 0.5], ticks: [], title: "" };
  const { svg, x, y } = newAxes(own.name, across, { range, title: shared.unit }, height);
  const half = Math.min(36, 0.35 * room);
  const dots = (own.values ?? []).flatMap((value, row) => {
    const group = shared.outcomes[row];
    // Steps of the golden ratio spread the dots evenly, and alike at every visit.
    const jitter = 1.7 * half * (((row * 0.618034) % 1) - 0.5);
    const at = [x(group) + jitter, y(value)];
    return Number.isNaN(value) ? [] : [{ at, group, subject: shared.subjects?.[row] }];
  });
  if (shared.subjects) svg.append(...pairLines(dots));
  for (const { at, group } of dots)
    svg.append(dot(...at, colours[group % colours.length], own.values.length));
  groups.forEach((group, place) => {
    const [middle, below] = [x(place), FRAME.bottom + 18];
    const size = sizes[place];
    const slant = { "text-anchor": "end", transform: `rotate(-65 ${middle} ${below - 6})` };
    if (isSlanted) svg.append(label(middle, below - 2, `${shortened(group, 20)}, ${size}`, slant));
    else svg.append(label(middle, below, group), label(middle, below + 16, size));
    if (own.profile[place].some(Number.isNaN)) return;
    const [lowest, low, median, high, highest] = own.profile[place].map(y);
    const box = `M${middle - half} ${low}V${high}h${2 * half}V${low}z`;
    const fill = { fill: colours[place % colours.length], "fill-opacity": own.values ? 0.06 : 0.3 };
    svg.append(
      stroke(`M${middle} ${lowest}V${low}M${middle} ${high}V${highest}${box}`, INK, fill),
      stroke(`M${middle - half} ${median}h${2 * half}`, INK, { "stroke-width": 2.5 }),
    );
  });
  const by = shared.kind === "continuous" ? " by thirds of the outcome," : "";
  return [
    svg,
    `Boxes show the median and quartiles,${by} and whiskers the 5th and 95th percentiles.`,
  ];
}

function scatterPlot(shared, own) {
  const across = { range: paddedRange(shared.outcomes), title: shared.outcomeTitle };
  const { svg, x, y } = newAxes(
    own.name,
    across,
    { range: paddedRange(own.values), title: shared.unit },
    290,
  );
  own.values.forEach((value, row) => {
    if (!Number.isNaN(value))
      svg.append(dot(x(shared.outcomes[row]), y(value), shared.colours[0], own.values.length));
  });
  if (own.seen) {
    const count = detected(total(own.seen), total(shared.sizes));
    svg.append(label(FRAME.right, FRAME.top, count, { "text-anchor": "end" }));
  }
  return [svg, ""];
}

// The samples come in order of time, with events first among ties.
function kaplanMeier(shared, isMember, end) {
  let [atRisk, survival] = [isMember.filter(Boolean).length, 1];
  return shared.outcomes.flatMap((time, row) => {
    if (!isMember[row]) return [];
    if (time <= end) survival *= 1 - shared.events[row] / atRisk--;
    return [[Math.min(time, end), survival]];
  });
}

function survivalPlot(shared, own) {
  const { grid, colours } = shared;
  const end = Math.min(shared.outcomes.at(-1), grid.at(-1) + (grid[1] ?? 1)) || 1;
  const ticks = grid.filter((_, step) => grid.length < 8 || step % 2 === 0);
  const across = { range: [-0.04 * end, end], ticks, title: shared.outcomeTitle };
  const up = {
    range: [0, 1],
    title: "Free of the event",
    text: (share) => `${Math.round(100 * share)}%`,
  };
  const { svg, x, y } = newAxes(own.name, across, up, 346);
  svg.append(label(2, 302, "Number at risk", { "text-anchor": "start", "font-weight": "bold" }));
  ["Low", "High"].forEach((name, side) => {
    const [survival, atRisk] = own.profile[side];
    const steps = own.values
      ? kaplanMeier(
          shared,
          own.values.map((value) => value === side),
          end,
        )
      : grid.map((time, step) => [time, survival[step] / 100]).filter((_, step) => atRisk[step]);
    const path = steps.map(([time, share]) =>
      own.values ? `H${x(time)}V${y(share)}` : `L${x(time)} ${y(share)}`,
    );
    const look = { "stroke-width": 2, "stroke-dasharray": side ? "none" : "5 3" };
    const row = 320 + 17 * side;
    svg.append(
      stroke(`M${x(0)} ${y(1)}${path.join("")}`, colours[side], look),
      stroke(`M2 ${row - 4}h22`, colours[side], look),
      label(29, row, name, { "text-anchor": "start" }),
      ...ticks.map((time) => label(x(time), row, counted(atRisk[grid.indexOf(time)]))),
    );
  });
  const coarse = own.values ? "" : " They are read at a few round times.";
  const cut =
    end < shared.outcomes.at(-1) ? " The axis ends where 5% of the samples or fewer remain." : "";
  return [svg, `Kaplan-Meier curves below and above the feature's median.${coarse}${cut}`];
}

// Values travel as whole steps across each feature's range, and gaps as -1.
function featurePlot(shared, position, name) {
  const restored = (step) => {
    if (Array.isArray(step)) return step.map(restored);
    const [low, size] = shared.scales[position];
    return step < 0 ? NaN : low + step * size;
  };
  const [profile, values] = [shared.profiles[position], shared.values[position]];
  if (shared.kind === "survival") return survivalPlot(shared, { profile, values, name });
  const seen = shared.seen[position];
  const own = { profile: restored(profile), values: values && restored(values), seen, name };
  const [svg, caption] = (values && shared.kind === "continuous" ? scatterPlot : boxPlot)(
    shared,
    own,
  );
  return [svg, values ? `${shared.dots} ${caption}` : caption];
}
