// Everything about one feature. Its words and numbers come ready from `feature_view/`.
const featureLabel = (data, position) => data.labels[position] || data.features[position];
const featurePair = (data, position) => [data.features[position], featureLabel(data, position)];

const note = (text) => element("p", { class: "note" }, text);

function savedFigure(heading, name, svg, caption) {
  const save = element("a", { href: "#", download: `${name}.svg` }, "Save SVG");
  const title = element("div", { class: "title" }, element("h3", {}, heading), save);
  return element("figure", {}, title, svg, element("figcaption", {}, caption));
}

function mainFigure(data, position) {
  const name = featureLabel(data, position);
  if (data.forest) {
    const svg = forestPlot(data.forest, position, name);
    return savedFigure("Cohort by cohort", `${name} by cohort`, svg, data.forest.caption);
  }
  const shared = data.values.find(({ profiles }) => profiles[position]);
  if (!shared) return note("These results hold no values to plot. Run the study again to get them.");
  const [svg, caption] = featurePlot(shared, position, name);
  return savedFigure(shared.title, name, svg, `${caption} ${shared.caveat}`);
}

// Cohorts differ in baseline, and perhaps in their units of value and time, so each has its own axes.
function cohortFigures(data, position) {
  if (!data.forest) return [];
  const having = data.values.filter(({ profiles }) => profiles[position]);
  if (!having.length)
    return [note("To keep this page small, only stronger features have plots of their values.")];
  const captions = new Set();
  const figures = having.map((shared) => {
    const name = `${featureLabel(data, position)} in ${shared.cohort}`;
    const [svg, caption] = featurePlot(shared, position, name);
    for (const sentence of caption.split(/(?<=\.) /)) captions.add(sentence);
    return savedFigure(shared.cohort, name, svg, "");
  });
  const lacking = data.values.filter((shared) => !having.includes(shared));
  const absent = `The feature is absent or too rare in ${lacking.map((one) => one.cohort).join(", ")}.`;
  const sentences = ["Each cohort has its own axes.", ...captions, having[0].caveat];
  return [
    element("h3", {}, `${having[0].title}, in each cohort`),
    note([...sentences, lacking.length ? absent : ""].join(" ")),
    element("div", { class: "plots cohorts" }, ...figures),
  ];
}

function factTable(title, columns, position) {
  const rows = columns
    .filter(({ cells }) => cells[position])
    .map(({ name, question, cells }) =>
      element(
        "tr",
        {},
        element("th", { scope: "row" }, name, element("small", {}, question)),
        element("td", {}, cells[position]),
      ),
    );
  return [element("h3", {}, title), element("table", {}, ...rows)];
}

function relatives(data, position) {
  return data.families
    .filter(({ members, viewers }) => members.length && (viewers ?? members).includes(position))
    .flatMap(({ title, text, members }) => {
      const others = members
        .filter((other) => other !== position)
        .map((other) => featurePair(data, other));
      return [
        element("h3", {}, title),
        element("div", {}, `${text} `, ...featureLinks(others, 10)),
      ];
    });
}

function featureView(data, feature) {
  const position = data.features.indexOf(feature);
  const name = position < 0 ? feature : featureLabel(data, position);
  const heading = element("h2", { tabindex: -1 }, name);
  if (position < 0) return [heading, element("p", {}, data.absent)];
  return [
    heading,
    note(name === feature ? "" : feature),
    element("p", { class: "standing" }, data.standing[position]),
    element(
      "div",
      { class: "plots" },
      element("div", {}, mainFigure(data, position), ...relatives(data, position)),
      element(
        "div",
        {},
        ...factTable("Effect", data.facts, position),
        ...factTable("Tests", data.tests, position),
      ),
    ),
    ...cohortFigures(data, position),
  ];
}
