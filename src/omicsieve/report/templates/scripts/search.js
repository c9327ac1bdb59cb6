// Finds the rows for a query of one name or several. `names` has each row's texts in lower case.
function search(names, query) {
  const positions = (test) => names.flatMap((own, row) => (own.some(test) ? [row] : []));
  // A term is missing unless it is a whole name, even if longer names hold it.
  const missing = [];
  let hasSimilar = false;

  // A name may hold spaces or commas itself, so a query is split only where it finds nothing.
  function find(term, separators, isAlone) {
    const wanted = term.toLowerCase();
    const exact = positions((name) => name === wanted);
    if (exact.length && !isAlone) return exact;
    const partial = positions((name) => name.includes(wanted));
    if (partial.length) {
      if (!exact.length) missing.push(term);
      hasSimilar ||= !exact.length;
      return [...exact, ...partial];
    }
    const [separator, ...finer] = separators;
    if (!separator) {
      missing.push(term);
      return [];
    }
    const parts = term
      .split(separator)
      .map((part) => part.trim())
      .filter(Boolean);
    return parts.flatMap((part) => find(part, finer, isAlone && parts.length === 1));
  }

  const rows = query.trim() ? find(query.trim(), [/[,\t]/, /;/, /\s/], true) : names.keys();
  return { rows: [...new Set(rows)], missing, hasSimilar };
}

// A search box would turn the lines of a pasted column into spaces.
document.addEventListener("paste", (event) => {
  const box = event.target;
  const lines = event.clipboardData
    .getData("text")
    .trim()
    .split(/[\r\n]+/);
  if (box.type !== "search" || lines.length < 2) return;
  event.preventDefault();
  box.setRangeText(lines.join(", "), box.selectionStart, box.selectionEnd, "end");
  box.dispatchEvent(new Event("input"));
});
