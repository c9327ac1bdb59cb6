// Everything about one feature. Its words and numbers come ready from `feature_view/`.
const featureLabel = (data, position) => data.labels[position] || data.features[position];
const featurePair = (data, position) => [data.features[position], featureLabel(data, position)];

function valuesFigure(data, position) {
  if (!data.values)
    return element(
      "p",
      { class: "note" },
      "These results hold no values to plot. Run the study again to get them.",
    );
  const name = featureLabel(data, position);
  const [svg, caption] = featurePlot(data.values, position, name);
  const save = element("a", { href: "#", download: `${name}.svg` }, "Save SVG");
  const title = element("div", { class: "title" }, element("h3", {}, data.values.title), save);
  return element(
    "figure",
    {},
    title,
    svg,
    element("figcaption", {}, `${caption} ${data.values.caveat}`),
  );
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
    .filter(({ members }) => members.includes(position))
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
    element("p", { class: "note" }, name === feature ? "" : feature),
    element("p", { class: "standing" }, data.standing[position]),
    element(
      "div",
      { class: "plots" },
      element("div", {}, valuesFigure(data, position), ...relatives(data, position)),
      element(
        "div",
        {},
        ...factTable("Effect", data.facts, position),
        ...factTable("Tests", data.tests, position),
      ),
    ),
  ];
}
