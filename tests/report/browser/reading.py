"""Reading a page as its user would."""


def column(table, header):
    position = table.locator("th").all_text_contents().index(header) + 1
    return table.locator(f"td:nth-child({position})").all_text_contents()


def find(page, query):
    page.get_by_label("Find features").fill(query)
    page.keyboard.press("Enter")
    page.locator("dialog").wait_for()


def view_of(page, name):
    """Wait for a feature's view, and return its lines by their names."""
    page.locator("#feature").get_by_role("heading", name=name, exact=True).wait_for()
    pairs = "rows => rows.map(row => [row.cells[0].firstChild.data, row.cells[1].textContent])"
    return dict(page.locator("#feature tr").evaluate_all(pairs))


def open_details(page):
    page.locator("details.more").evaluate_all("parts => parts.forEach(part => part.open = true)")
