// A cell is text, or pairs of feature and label.
const collator = new Intl.Collator(undefined, { numeric: true });
const cellText = (cell) => (typeof cell === "string" ? cell : (cell[0]?.[1] ?? ""));
const cellNumber = (text) => parseFloat(text.replaceAll(",", "").replace("inf", "Infinity"));

function sortRows(rows, column, isNumeric, direction) {
  const compare = isNumeric ? (a, b) => cellNumber(a) - cellNumber(b) || 0 : collator.compare;
  const text = (row) => cellText(row[column]);
  // Blank cells go last in both directions.
  return rows.toSorted((a, b) => !text(a) - !text(b) || direction * compare(text(a), text(b)));
}

// Returns a function that applies the filter, and gives the rows found and the terms not found.
function activateTable(box, rows, searched = (row) => row) {
  const headers = [...box.querySelectorAll("th")];
  const input = box.querySelector("input");
  const pager = box.querySelector(".pager");
  const [status, previous, next] = pager.children;
  const pageSize = Number(box.dataset.pageSize);
  const names = rows.map((row) =>
    searched(row)
      .flat(2)
      .map((text) => text.toLowerCase()),
  );
  let sorted = (some) => some;
  let matches = rows;
  let start = 0;

  function line(row) {
    const cells = row.map((cell, column) => {
      const { className, textContent } = headers[column];
      const content = typeof cell === "string" ? [cell] : featureLinks(cell);
      return element("td", { class: className, "data-label": textContent }, ...content);
    });
    return element("tr", {}, ...cells);
  }

  function draw(first, size) {
    const visible = matches.slice(first, first + size);
    box.querySelector("tbody").replaceChildren(...visible.map(line));
    const range = `${counted(first + 1)}–${counted(first + visible.length)}`;
    status.textContent = matches.length
      ? `${range} of ${counted(matches.length)}`
      : "No row matches";
  }

  function show(first) {
    start = first;
    draw(start, pageSize);
    previous.disabled = start === 0;
    next.disabled = start + pageSize >= matches.length;
  }

  function filter() {
    const found = search(names, input.value);
    matches = sorted(found.rows.map((row) => rows[row]));
    show(0);
    return found;
  }

  headers.forEach((header, column) => {
    header.addEventListener("click", () => {
      const ascending = header.getAttribute("aria-sort") !== "ascending";
      headers.forEach((other) => other.removeAttribute("aria-sort"));
      header.setAttribute("aria-sort", ascending ? "ascending" : "descending");
      const isNumeric = header.classList.contains("number");
      sorted = (some) => sortRows(some, column, isNumeric, ascending ? 1 : -1);
      filter();
    });
  });
  previous.addEventListener("click", () => show(start - pageSize));
  next.addEventListener("click", () => show(start + pageSize));
  addEventListener("beforeprint", () => draw(0, Math.max(pageSize, box.dataset.printed)));
  addEventListener("afterprint", () => show(start));
  input.hidden = pager.hidden = rows.length <= pageSize;
  return filter;
}

for (const box of document.querySelectorAll("main .table")) {
  const filter = activateTable(box, JSON.parse(box.querySelector("script").textContent));
  box.querySelector("input").addEventListener("input", filter);
  // On coming back, the browser refills the box without an event, just after showing the page.
  addEventListener("pageshow", () =>
    setTimeout(() => box.querySelector("input").value && filter()),
  );
  filter();
}
