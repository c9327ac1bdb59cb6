// The address decides what is open (#feature=… or #find=…), so links, back and forward just work.
async function unpackedFeatures() {
  const packed = new Blob([embeddedBytes("feature-data")]).stream();
  return new Response(packed.pipeThrough(new DecompressionStream("gzip"))).json();
}

// A symbol that several features share, a member of a group and an identifier without its
// version are whole names too.
function namesOf([feature, label]) {
  const plain = label.replace(` (${feature})`, "");
  const members = [feature, plain].flatMap((name) => name.split(/;|\||\/\/\//));
  const unversioned = feature.replace(/^(ENS[A-Z]+\d+)\.\d+$/, "$1");
  return [...new Set([feature, label, plain, unversioned, ...members.map((one) => one.trim())])];
}

// A feature is found with its layer or without.
function namesInLayer(pair) {
  const layer = pair[0].slice(0, pair[0].indexOf(":") + 1);
  const own = namesOf(pair.map((name) => name.slice(layer.length)));
  return [...own, ...own.map((name) => layer + name)];
}

function activateListing(data, box) {
  const [direction, change] = data.facts;
  const rows = data.features.map((_, position) => [
    [featurePair(data, position)],
    data.standing[position],
    direction.cells[position],
    change.cells[position],
    data.qValues[position],
  ]);
  const names = data.hasLayers ? namesInLayer : namesOf;
  const filter = activateTable(box, rows, (row) => names(row[0][0]));
  const notFound = document.getElementById("not-found");
  box.querySelector(".table-head").after(notFound);
  box.querySelector("input").hidden = false;
  return () => {
    const found = filter();
    notFound.hidden = !found.missing.length;
    const similar = found.hasSimilar ? " The list shows other names that are similar." : "";
    notFound.textContent = `Not found: ${found.missing.join(", ")}.${similar} ${data.absent}`;
    return found;
  };
}

// A plot's points are too many to be links, so a click goes to the nearest.
function activatePoints(data, svg, points) {
  function nearest(event) {
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(
      svg.getScreenCTM().inverse(),
    );
    const distance = ([x, y]) => Math.hypot(x - at.x, y - at.y);
    const best = points.reduce((a, b) => (distance(b) < distance(a) ? b : a));
    return distance(best) < 8 && !event.target.closest("a") ? featurePair(data, best[2]) : null;
  }
  svg.addEventListener("mousemove", (event) => {
    const pair = nearest(event);
    svg.style.cursor = pair ? "pointer" : "";
    svg.parentElement.title = pair?.[1] ?? "";
  });
  svg.addEventListener("click", (event) => {
    const pair = nearest(event);
    if (pair) location.hash = featureAddress(pair[0]);
  });
}

function activateDialog(data) {
  const dialog = document.querySelector("dialog");
  const [listing, view] = ["found", "feature"].map((id) => document.getElementById(id));
  const form = document.querySelector("nav form");
  const query = listing.querySelector("input");
  const filter = activateListing(data, listing.querySelector(".table"));
  const findAddress = () => `#find=${encodeURIComponent(query.value)}`;

  function follow() {
    const wanted = new URLSearchParams(location.hash.slice(1));
    view.hidden = !wanted.has("feature");
    listing.hidden = !wanted.has("find");
    if (view.hidden && listing.hidden) return dialog.close();
    if (!dialog.open) dialog.showModal();
    if (!view.hidden) {
      view.replaceChildren(...featureView(data, wanted.get("feature")));
      view.querySelector("h2").focus();
    } else {
      query.value = wanted.get("find");
      filter();
      query.focus();
    }
  }

  function leave() {
    history.pushState(null, "", location.href.split("#")[0]);
    dialog.close();
  }

  form.hidden = false;
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    query.value = form.querySelector("input").value;
    const { rows, missing } = filter();
    const isOne = rows.length === 1 && !missing.length;
    location.hash = isOne ? featureAddress(data.features[rows[0]]) : findAddress();
  });
  query.addEventListener("input", () => {
    filter();
    history.replaceState(null, "", findAddress());
  });
  // A search box would take the first Escape to clear itself.
  query.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || event.isComposing) return;
    event.preventDefault();
    leave();
  });
  dialog.addEventListener("cancel", leave);
  dialog.querySelector(".close").addEventListener("click", leave);
  dialog.addEventListener("click", (event) => {
    const { left, right, top, bottom } = dialog.getBoundingClientRect();
    const isOutside = event.x < left || event.x > right || event.y < top || event.y > bottom;
    if (event.target === dialog && isOutside) leave();
  });
  for (const [name, points] of Object.entries(data.points)) {
    activatePoints(data, document.querySelector(`#plot-${name} svg`), points);
  }
  addEventListener("hashchange", follow);
  follow();
}

unpackedFeatures().then(activateDialog);
