// Draws the page from the data that html.cpp makes. All text enters as text nodes, never as markup.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const classes = ["pass", "catastrophic", "restart", "abort", "silent", "hindering", "not_run", "setup_failed"];
const failures = classes.slice(1, 6);
const comparing = data.runs.length > 1;

function make(spec, ...children) {
  const [tag, ...names] = spec.split(".");
  const element = document.createElement(tag);
  element.classList.add(...names);
  for (const child of children.flat(Infinity)) {
    if (child instanceof Node || typeof child === "string") element.append(child);
    else if (child) Object.assign(element, child);
  }
  return element;
}

const numbers = new Intl.NumberFormat("en-US");
const commas = (number) => numbers.format(number);
const counted = (number, noun) => `${commas(number)} ${noun}${number === 1 ? "" : "s"}`;
const percent = (share) => (share > 0 && share < 0.0005 ? "<0.1%" : `${(share * 100).toFixed(1)}%`);
const sum = (items) => items.reduce((total, item) => total + item, 0);
const capital = (word) => word[0].toUpperCase() + word.slice(1);

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}
const byCause = (items) => [...groupBy(items, (item) => item.cause || item).values()];

const findingsOf = groupBy(data.findings, (finding) => finding.target);
const changesOf = groupBy(data.changes ?? [], (change) => change.target);
const gridsOf = groupBy(data.grids, (grid) => grid.target);
const targets = new Map(data.targets.map((target) => [target.name, target]));
for (const target of data.targets) {
  target.runs = target.tallies.map((counts) => {
    const run = Object.fromEntries(classes.map((name, at) => [name, counts[at]]));
    run.cases = sum(counts.slice(0, 6));
    run.rates = Object.fromEntries(failures.map((name) => [name, run[name] / (run.cases || 1)]));
    run.failure_rate = sum(Object.values(run.rates));
    return run;
  });
  target.defects = (findingsOf.get(target.name) ?? []).filter((finding) => finding.defect).length;
}

// Pieces

// Fills `parent` with the first items, and returns a button for more, so that a long list costs nothing.
function paged(parent, items, draw, first) {
  const button = make("button.button.more");
  let shown = 0;
  const show = (count) => {
    const added = items.slice(shown, (shown += count)).map(draw);
    parent.append(...added);
    button.textContent = `Show more (${commas(items.length - shown)} left)`;
    button.hidden = shown >= items.length;
    return added[0];
  };
  button.onclick = () => show(500).querySelector("button, summary")?.focus();
  show(first);
  return button;
}

function itemList(items, draw, first = 12) {
  const list = make("div");
  return [list, paged(list, items, draw, first)];
}

function bar(run, label) {
  const parts = failures.filter((name) => run[name] > 0);
  const words = parts.map((name) => `${name} ${percent(run.rates[name])}`).join(", ") || "no failure";
  const track = make("span.track", { role: "img", ariaLabel: words, title: words }, parts.map((name) => {
    const part = make(`i.${name}`);
    part.style.width = `${run.rates[name] * 100}%`;
    return part;
  }));
  return make("div.bar", label && make("span.label", label, { title: label }), track, make("span.rate", percent(run.failure_rate)));
}

const bars = (runs) => runs.map((run, at) => bar(run, comparing && data.runs[at].label));
const legend = () => make("div.legend", failures.map((name) => make("span", make(`i.${name}`), capital(name))));
const count = (number) => make("td.number", number ? commas(number) : make("span.faint", "-"));
const table = (head, body) => make("div.scroll", make("table.list", make("thead", make("tr", head)), body));

function targetLink(name) {
  if (!targets.has(name)) return make("span.name", name, " ");
  return make("button.link.name", name, { onclick: () => showTarget(name) });
}

function facts(pairs) {
  return make("dl", Object.entries(pairs).map(([name, value]) => value?.length > 0 && [make("dt", name), make("dd", value)]));
}

function item(kind, what, aside, body) {
  const details = make("details.item", make("summary", make(`span.badge.${kind}`, kind), make("span.what", what), make("span.faint", aside)));
  details.addEventListener("toggle", () => details.append(make("div", body())), { once: true });
  return details;
}

function tallyTable(runs) {
  const shown = classes.filter((name, at) => at < 6 || runs.some((run) => run[name] > 0));
  return table(
    [comparing && make("th", "system"), shown.map((name) => make("th.number", name)), make("th.wide", "failure rate")],
    make("tbody", runs.map((run, at) =>
      make("tr", comparing && make("th", data.runs[at].label), shown.map((name) => count(run[name])), make("td", bar(run))))));
}

// Findings and changes

function reproducer(finding) {
  const command = `robust repro ${data.runs[finding.runs.at(-1)].file} ${finding.id} -o repro-${finding.id}`;
  if (finding.files?.length === 0) return [];
  // What shows the fault comes first. Files in subfolders only serve it.
  const rank = ({ name }) => (name.includes("/") ? 3 : name.endsWith(".c") ? 0 : name === "run.sh" ? 2 : 1);
  const files = [...(finding.files ?? [])].sort((one, other) => rank(one) - rank(other));
  return [
    make("pre", command),
    files.map((file, at) =>
      make("details", { open: at === 0 },
        make("summary.name", file.name, file.size && make("span.faint", ` (the start of ${counted(file.size, "byte")})`)),
        make("pre", { tabIndex: 0 }, file.lines.map((line) => data.lines[line]).join("\n")))),
  ];
}

function title(group, words, detail) {
  const others = new Set(group.map((one) => one.target)).size - 1;
  return [make("b.name", group[0].target), words, others > 0 && make("span.faint", `, and in ${counted(others, "other")}`), make("small", detail)];
}

const targetLinks = (group) => [...new Set(group.map((one) => one.target))].map(targetLink);

function findingItem(group) {
  const [finding] = group;
  const systems = finding.runs.length === data.runs.length ? "all" : finding.runs.map((at) => data.runs[at].label).join(", ");
  const aside = comparing ? `on ${systems}` : counted(sum(group.map((one) => one.cases)), "case") + (finding.defect ? "" : finding.suspected ? ", suspected" : ", no defect");
  return item(finding.class, title(group, finding.phrase, finding.detail), aside, () => [
    facts({
      id: finding.id, [data.noun]: targetLinks(group), cause: finding.cause, site: finding.site, clause: finding.clause,
      source: finding.source, excuse: finding.excuse, example: finding.example, stack: finding.stack,
    }),
    reproducer(finding),
  ]);
}

function changeItem(group) {
  const [change] = group;
  const finding = findingsOf.get(change.target)?.find((one) => one.id === change.finding);
  const detail = change.detail && (change.change === "fixed" ? "was: " : "") + change.detail;
  return item(change.change, title(group, `: ${change.before} to ${change.after}${change.phrase}`, detail),
    counted(sum(group.map((one) => one.cases)), "case"), () => [
      facts({
        id: change.finding, [data.noun]: targetLinks(group), cause: change.cause, clause: finding?.clause, source: finding?.source,
        example: change.example, outcome: change.outcome_before && `${change.outcome_before}, then ${change.outcome_after}`,
      }),
      finding && reproducer(finding),
    ]);
}

function suspicionItem(one) {
  return item("suspected", title([one], ` on ${one.system}${one.phrase}`, one.defined ? "" : "an undefined call"), counted(one.cases, "case"), () =>
    facts({
      [data.noun]: [targetLink(one.target)], example: one.example,
      outcomes: one.outcomes.map((outcome, at) => `${data.runs[at].label}: ${outcome}`).join("\n"),
    }));
}

// One target

// The letters are those of grid.cpp.
function cell(letter, tag = "td") {
  const code = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOP".indexOf(letter);
  if (code === 0) return make(`${tag}.cell`, { title: "not tried" });
  if (code === 1) return make(`${tag}.cell.pass`, "·", { title: "pass" });
  const share = (code - 2) % 4;
  const mark = (code - 2 - share) / 4;
  const name = failures[4 - (mark % 5)];
  const words = ["up to a third", "up to two thirds", "most", "all"][share];
  return make(`${tag}.cell.${name}.share${share}${mark >= 5 ? ".defect" : ""}`, share === 3 ? name[0].toUpperCase() : name[0],
    { title: `${name}${mark >= 5 ? ", a defect" : ""}; ${words} of the cases fail` });
}

const axis = (number) => data.texts[number].split("\n");

function gridTable(grid, cells, caption) {
  const [down, ...rows] = axis(grid.rows);
  const [across, ...columns] = axis(grid.columns);
  const letters = data.texts[cells].replace(/(\D)(\d+)/g, (_, letter, times) => letter.repeat(times));
  return make("table.grid", comparing && make("caption", caption),
    make("thead", make("tr", make("td", `${across} →`, down && `\n${down} ↓`), columns.map((name) => make("th", { scope: "col" }, make("span", name))))),
    make("tbody", rows.map((name, y) => make("tr", make("th", { scope: "row" }, name), columns.map((column, x) => {
      const drawn = cell(letters[y * columns.length + x]);
      drawn.title = `${down && `${down}=${name} `}${across}=${column}: ${drawn.title}`;
      return drawn;
    })))));
}

function gridView(grids) {
  const view = make("div.grids", { tabIndex: 0, role: "group", ariaLabel: "Failures by value" });
  const draw = (grid) => {
    const alike = groupBy(data.runs.keys(), (at) => grid.cells[at]);
    view.replaceChildren(...[...alike].map(([cells, runs]) => gridTable(grid, cells, runs.map((at) => data.runs[at].label).join(", "))));
  };
  const name = (grid) => (grid.form && `${grid.form}: `) + [axis(grid.rows)[0], axis(grid.columns)[0]].filter(Boolean).join(" against ");
  draw(grids[0]);
  const key = [["b", "pass"], ["k", "some cases fail"], ["n", "all fail"], ["D", "a defect"]];
  return [
    make("h3", "Failures by value"),
    make("div.legend",
      grids.length > 1 && make("select", { ariaLabel: "Parameters", onchange: (event) => draw(grids[event.target.selectedIndex]) },
        grids.map((grid) => make("option", name(grid)))),
      key.map(([letter, words]) => make("span", cell(letter, "span"), words)), make("span", "The letter is the class. Blank: not tried.")),
    view,
  ];
}

const dialog = make("dialog", { onclick: (event) => event.target === dialog && event.offsetX < 0 && dialog.close() });
dialog.onclose = () => dialog.open || history.replaceState(null, "", location.href.split("#")[0]);

function showTarget(name) {
  const target = targets.get(name);
  const list = (heading, items, draw) => items?.length > 0 && [make("h3", heading), itemList(items, (one) => draw([one]), 5)];
  const findings = findingsOf.get(name) ?? [];
  const { exercised = [], unexercised = [] } = target.clauses ?? {};
  dialog.ariaLabel = name;
  dialog.replaceChildren(make("div",
    make("header", make("h2", name, " ", make("span.faint", target.header)), make("button.button", "Close", { onclick: () => dialog.close() })),
    tallyTable(target.runs),
    list("Changes", changesOf.get(name), changeItem),
    list("Defects", findings.filter((one) => one.defect), findingItem),
    list("Suspected", findings.filter((one) => one.suspected), findingItem),
    gridsOf.has(name) && gridView(gridsOf.get(name)),
    data.without_grids.includes(name) && make("p.faint", "Its grid of values is left out, to keep this page small."),
    list("Tallied, but no defects", findings.filter((one) => !one.defect && !one.suspected), findingItem),
    facts({
      "not tested": target.missing,
      "not tried": target.reasons?.map((one) => `${one.reason} (${one.class}, ${counted(one.cases, "case")})`).join("\n"),
      "clauses exercised": exercised.join(", "),
      "clauses not exercised": unexercised.join(", "),
    })));
  if (dialog.open) dialog.querySelector("button").focus();
  else dialog.showModal();
  history.replaceState(null, "", `#=${encodeURIComponent(name.toWellFormed?.() ?? name)}`);
}

// The table of targets

const search = make("input", { type: "search", placeholder: `Search ${data.noun}s and headers`, ariaLabel: "Search", size: 30 });

function targetColumns() {
  const numeric = (name, value) => ({ name, value, style: "th.number", cell: (target) => count(value(target)) });
  const rate = (name, at, style) => ({
    name, style, value: (target) => target.runs[at].failure_rate,
    cell: (target) => make("td", target.runs[at].cases ? bar(target.runs[at]) : make("span.faint", target.missing || "not run")),
  });
  return [
    { name: data.noun, style: "th", text: true, value: (target) => target.name, cell: (target) => make("th", { scope: "row" }, targetLink(target.name)) },
    data.headers.length > 0 && { name: "header", style: "th", text: true, value: (target) => target.header, cell: (target) => make("td.faint", target.header) },
    comparing && numeric("changes", (target) => changesOf.get(target.name)?.length ?? 0),
    numeric("defects", (target) => target.defects),
    numeric("cases", (target) => target.runs[0].cases),
    comparing ? data.runs.map((run, at) => rate(run.label, at, "th"))
      : [failures.map((name) => numeric(name, (target) => target.runs[0][name])), rate("failure rate", 0, "th")],
  ].flat(2).filter(Boolean);
}

function targetTable() {
  const columns = targetColumns();
  const body = make("tbody");
  const footer = make("div");
  const found = make("span.faint", { role: "status" });
  const onlyDefects = make("input", { type: "checkbox" });
  const ordered = [...data.targets].sort((one, other) => other.runs.at(-1).failure_rate - one.runs.at(-1).failure_rate);
  const draw = () => {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const headers = data.headers.map((header) => header.name.toLowerCase());
    const has = (target, word) => (headers.includes(word) ? target.header.toLowerCase() === word : `${target.name} ${target.header}`.toLowerCase().includes(word));
    const matches = ordered.filter((target) => (target.defects > 0 || !onlyDefects.checked) && words.every((word) => has(target, word)));
    body.replaceChildren();
    footer.replaceChildren(paged(body, matches, (target) => make("tr", columns.map((column) => column.cell(target))), 30));
    found.textContent = counted(matches.length, data.noun);
  };
  const sortBy = (column) => {
    const descending = column.head.ariaSort ? column.head.ariaSort === "ascending" : !column.text;
    for (const other of columns) other.head.ariaSort = null;
    column.head.ariaSort = descending ? "descending" : "ascending";
    ordered.sort((one, other) => ((column.value(one) > column.value(other)) - (column.value(one) < column.value(other))) * (descending ? -1 : 1));
    draw();
  };
  for (const column of columns) column.head = make(column.style, make("button", column.name, { onclick: () => sortBy(column) }));
  search.oninput = onlyDefects.onchange = draw;
  sortBy(columns.find((column) => column.name === (comparing ? "changes" : "defects")));
  return [make("div.controls", search, make("label", onlyDefects, " with defects"), found), table(columns.map((column) => column.head), body), footer];
}

function headerTable() {
  const worst = (header) => Math.max(...header.runs.map((run) => run.failure_rate));
  const ordered = [...data.headers].sort((one, other) => worst(other) - worst(one));
  const filter = (name) => {
    search.value = name;
    search.oninput();
    search.focus();
    document.getElementById("targets").scrollIntoView();
  };
  const body = make("tbody");
  const more = paged(body, ordered, (header) => make("tr",
    make("th", { scope: "row" }, make("button.link.name", header.name, { onclick: () => filter(header.name) })),
    count(header.runs[0].targets), count(header.runs[0].cases),
    count(sum(data.targets.filter((target) => target.header === header.name).map((target) => target.defects))),
    make("td", bars(header.runs))), comparing ? 8 : 15);
  const head = [make("th", "header"), [`${data.noun}s`, "cases", "defects"].map((name) => make("th.number", name)), make("th.wide", "failure rate")];
  return [legend(), table(head, body), more];
}

function noteView(note) {
  const body = make("tbody");
  const more = paged(body, note.rows, (row) => make("tr", row.map((text) => make("td", text))), 30);
  return note.rows.length > 0 && [table(note.columns.map((name) => make("th", name)), body), more];
}

// The page

const defects = byCause(data.findings.filter((finding) => finding.defect));
const guessed = byCause(data.findings.filter((finding) => finding.suspected));
const excused = byCause(data.findings.filter((finding) => !finding.defect && !finding.suspected && finding.excuse !== "undefined"));
const directions = ["regressed", "changed", "fixed"];
const changed = (direction, defect) => byCause(data.changes.filter((one) => one.change === direction && one.defect === defect));

function changesView() {
  const list = (name, groups, first) => groups.length > 0 && [make("h3", name), itemList(groups, changeItem, first)];
  return [
    !data.changes.some((change) => change.defect) &&
      make("p", data.changes.length > 0 ? "No defect came or went." : "No change."),
    directions.map((direction) => list(`Defects ${direction}`, changed(direction, true), 10)),
    list("Tallied, but no defects", directions.flatMap((direction) => changed(direction, false)), 4),
    data.dropped && make("p.warning", `Not run by ${data.runs.at(-1).label}, so neither fixed nor regressed: ${data.dropped}.`),
  ];
}

function heading() {
  const [run] = data.runs;
  const figure = (number, words) => make("div", make("b", number), make("span.faint", words));
  const tested = (number, one, many = `${one}s`) => number > 0 && figure(commas(number), `${number === 1 ? one : many} ${comparing ? "shared" : "tested"}`);
  const warnings = data.caveats ?? [!run.finished && "This run is unfinished.", run.shards > 1 && `This is only shard ${run.shard} of ${run.shards}.`];
  return make("header", make("h1", data.title),
    data.runs.map((one) => [
      make("p.loaded", comparing && one.label !== one.libc && `${one.label}: `, one.system),
      one.loaded.slice(0, comparing ? 0 : 3).map((object) => make("p.loaded.name", object.path, object.build_id && ` ${object.build_id}`)),
    ]),
    warnings.filter(Boolean).map((text) => make("p.warning", text)),
    make("div.figures",
      comparing ? directions.map((direction) => figure(commas(changed(direction, true).length), `defects ${direction}`))
        : [figure(commas(defects.length), defects.length === 1 ? "defect" : "defects"), run.targets > 0 && figure(percent(run.failure_rate), "failure rate")],
      tested(run.targets, data.noun), tested(run.properties, "property", "properties"), tested(run.machines, "machine"),
      figure(commas(run.cases), comparing ? "cases shared" : "cases")),
    tallyTable(data.runs));
}

const sections = [
  comparing && ["changes", "Changes", `From ${data.runs[0].label} to ${data.runs.at(-1).label}, over the cases that both ran.`, changesView()],
  ["defects", "Defects", defects.length > 0 ? "Failures that nothing excuses. Each opens to its cause and reproducer." : "None.", itemList(defects, findingItem, comparing ? 6 : 12)],
  guessed.length > 0 && ["guessed", "Suspected", "Failures that are defects only if a guess of the suite holds.", itemList(guessed, findingItem, 6)],
  data.suspected?.length > 0 && ["suspected", "Suspected Silent failures",
    "One system succeeds, all the others report an error, and no contract decides.", itemList(data.suspected, suspicionItem, 6)],
  (data.notes ?? []).map((note, at) => [`note${at}`, note.title, note.text, noteView(note)]),
  data.headers.length > 0 && ["headers", "Failure rates",
    `The mean of the rates of a header's ${data.noun}s. They count undefined calls too, which are no defects.`, headerTable()],
  ["targets", `${capital(data.noun)}s`, "Each opens to its findings and the pattern of its failures.", targetTable()],
  excused.length > 0 && ["excused", "With an excuse", "Tallied, but no defects.", itemList(excused, findingItem, 6)],
].flatMap((entry) => (!entry ? [] : typeof entry[0] === "string" ? [entry] : entry));

document.body.replaceChildren(
  heading(),
  make("nav", sections.map(([id, name]) => make("a", { href: `#${id}` }, name))),
  make("main", sections.map(([id, name, words, content]) => make("section", { id }, make("h2", name), make("p.faint", words), content))),
  dialog);

function followAddress() {
  const name = location.hash.startsWith("#=") && decodeURIComponent(location.hash.slice(2));
  if (targets.has(name)) showTarget(name);
}
addEventListener("hashchange", followAddress);
followAddress();
