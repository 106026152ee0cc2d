"use strict";
const ROWS_ON_A_PAGE = 50;
const LONGEST_OPEN_LISTING = 80;
const { columns, pictures } = JSON.parse(document.getElementById("data").textContent);
const [search, range, previous, next] = ["search", "range", "previous", "next"].map((id) =>
  document.getElementById(id),
);
const all = Array.from(columns[0].cells.keys());
let ordered = all;
let matching = all;
let first = 0;
let searched = null;

function add(parent, tag, text = "", className = "") {
  const element = parent.appendChild(document.createElement(tag));
  return Object.assign(element, { textContent: text, className });
}

function addCell(line, column, row) {
  const text = column.cells[row];
  const isListing = column.kind === "listing" || column.kind === "cover";
  if (!isListing || text.length <= LONGEST_OPEN_LISTING) {
    add(line, "td", text, column.kind);
    return;
  }
  const details = add(add(line, "td", "", column.kind), "details", text);
  add(details, "summary", `${column.keys[row].toLocaleString("en")} in all`);
}

function show() {
  const body = document.createElement("tbody");
  const rows = matching.slice(first, first + ROWS_ON_A_PAGE);
  for (const row of rows) {
    const line = add(body, "tr");
    const frame = pictures.length ? add(line, "td") : null;
    if (pictures[row]) {
      const src = `data:image/svg+xml,${encodeURIComponent(pictures[row])}`;
      Object.assign(add(frame, "img"), { src, alt: "Picture of the pattern" });
    }
    columns.forEach((column) => addCell(line, column, row));
  }
  document.querySelector("tbody").replaceWith(body);
  const [from, to, count] = [first + 1, first + rows.length, matching.length].map((number) =>
    number.toLocaleString("en"),
  );
  range.textContent = rows.length ? `${from} to ${to} of ${count}` : "No pattern";
  previous.disabled = first === 0;
  next.disabled = first + ROWS_ON_A_PAGE >= matching.length;
}

function filter() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length) {
    searched ??= all.map((row) => columns.map((each) => each.cells[row]).join("\n").toLowerCase());
  }
  matching = ordered.filter((row) => words.every((word) => searched[row].includes(word)));
  first = 0;
  show();
}

function sort(column, heading) {
  const keys = column.keys ?? column.cells;
  const before = heading.getAttribute("aria-sort");
  const isText = column.kind === "pattern" || column.kind === "label";
  const rises = before ? before === "descending" : isText;
  document.querySelectorAll("th").forEach((each) => each.removeAttribute("aria-sort"));
  heading.setAttribute("aria-sort", rises ? "ascending" : "descending");
  // An undefined value comes last either way.
  ordered = all.slice().sort((a, b) => {
    const order = (keys[a] > keys[b]) - (keys[a] < keys[b]);
    return (keys[a] === null) - (keys[b] === null) || (rises ? order : -order);
  });
  filter();
}

const headings = add(document.querySelector("thead"), "tr");
if (pictures.length) add(headings, "th", "picture");
for (const column of columns) {
  const heading = add(headings, "th", "", column.kind);
  add(heading, "button", column.name);
  heading.addEventListener("click", () => sort(column, heading));
}
search.addEventListener("input", filter);
for (const [button, step] of [[previous, -ROWS_ON_A_PAGE], [next, ROWS_ON_A_PAGE]]) {
  button.addEventListener("click", () => {
    first += step;
    show();
  });
}
filter();
