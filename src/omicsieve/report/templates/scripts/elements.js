// Children that are strings become text nodes, so a user's names are never read as markup.
function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const element = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

const shape = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const counted = (number) => number.toLocaleString("en");
const featureAddress = (feature) => `#feature=${encodeURIComponent(feature)}`;

// Takes pairs of feature and label. Those past the first few fold away.
function featureLinks(pairs, nShown = 5) {
  const joined = (some) =>
    some.flatMap(([feature, label], place) => [
      place ? ", " : "",
      feature ? element("a", { href: featureAddress(feature), title: feature }, label) : label,
    ]);
  if (pairs.length <= nShown + 2) return joined(pairs);
  const rest = element(
    "details",
    {},
    element("summary", {}, "More"),
    ...joined(pairs.slice(nShown)),
  );
  return [...joined(pairs.slice(0, nShown)), rest];
}

const embeddedBytes = (id) =>
  Uint8Array.from(atob(document.getElementById(id).textContent), (letter) => letter.charCodeAt(0));
