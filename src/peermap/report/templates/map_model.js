// What the page knows: the refits, the expert's corrections, and what is on show.

const DATA = JSON.parse(document.getElementById("map-data").textContent);
const COLUMNS = ["date", "action", "company", "target", "reason"];
const GREY = "#b4b9c1";
const INDUSTRIES = [...new Set(DATA.refits.flatMap((refit) => refit.industries))]
  .filter(Boolean)
  .sort();

const state = {
  refit: DATA.refits.length - 1,
  perplexity: DATA.perplexities.length - 1,
  colour: "group",
  query: "",
  // At most one is set: a company's id, a group's number, or a title and a test of companies.
  company: null,
  group: null,
  subset: null,
  added: [],
  isExported: true,
};

// The corrections that peermap was given are already in its groups, so only new ones are applied.
// The rules are those of Corrections.apply.
function companiesAt(index) {
  const refit = DATA.refits[index];
  const companies = new Map();
  refit.companies.forEach((position, row) => {
    companies.set(DATA.ids[position], {
      id: DATA.ids[position],
      name: DATA.names[position],
      group: refit.groups[row],
      confidence: refit.confidence[row],
      remoteness: refit.remoteness[row],
      industry: refit.industries[row],
      point: refit.maps[state.perplexity][row],
    });
  });
  const inForce = inDateOrder(state.added).filter((row) => !refit.date || row.date <= refit.date);
  for (const row of inForce) {
    const company = companies.get(row.company);
    const target = companies.get(row.target);
    if (!company || !target) continue;
    const members = [...companies.values()].filter((other) => other.group === company.group);
    for (const moved of row.action === "merge" ? members : [company]) {
      // A confidence belongs to the group that the method chose.
      if (moved.group !== target.group) moved.confidence = null;
      moved.group = target.group;
    }
  }
  for (const row of inForce) if (row.action === "exclude") companies.delete(row.company);
  return companies;
}

function inDateOrder(corrections) {
  return [...corrections].sort((a, b) => a.date.localeCompare(b.date));
}

function groupsOf(companies, index) {
  const groups = new Map();
  for (const [number, members] of collect(companies.values(), (company) => company.group)) {
    members.sort((a, b) => (b.confidence ?? -1) - (a.confidence ?? -1) || a.remoteness - b.remoteness);
    const known = members.filter((company) => company.industry);
    const mix = [...collect(known, (company) => company.industry)];
    mix.sort((a, b) => b[1].length - a[1].length);
    const industry = mix[0]?.[0];
    const outsiders = known.filter((company) => company.industry !== industry);
    const name = DATA.refits[index].groupNames[number] ?? `Group ${number}`;
    groups.set(number, { number, name, members, mix, industry, outsiders });
  }
  return new Map([...groups].sort((a, b) => a[0] - b[0]));
}

function collect(items, keyOf) {
  const byKey = new Map();
  for (const item of items) {
    if (!byKey.has(keyOf(item))) byKey.set(keyOf(item), []);
    byKey.get(keyOf(item)).push(item);
  }
  return byKey;
}

const hasMoved = ({ group, formerGroup }) => formerGroup !== undefined && formerGroup !== group;

// Everything that the canvas and the panels draw.
function currentView() {
  const companies = companiesAt(state.refit);
  const before = state.refit ? companiesAt(state.refit - 1) : new Map();
  const all = [...companies.values()];
  for (const company of all) company.formerGroup = before.get(company.id)?.group;
  const stayed = all.filter((company) => before.has(company.id));
  const movers = stayed.filter(hasMoved);
  const groups = groupsOf(companies, state.refit);
  const selected = companies.get(state.company);
  const group = groups.get(selected?.group ?? state.group);
  let lit = group?.members;
  if (state.subset) lit = all.filter(state.subset.includes);
  if (state.query) lit = search(all, state.query);
  return { companies, before, all, stayed, movers, groups, selected, group, lit };
}

function search(companies, text) {
  const query = text.toLowerCase();
  const rank = ({ id }) => (id.toLowerCase() === query ? 2 : +id.toLowerCase().startsWith(query));
  const has = (cell) => cell.toLowerCase().includes(query);
  return companies
    .filter((company) => has(company.id) || has(company.name) || has(company.industry))
    .sort((a, b) => rank(b) - rank(a));
}

function numberedColour(number) {
  // Past the palette, steps of the golden angle keep neighbouring numbers apart.
  return DATA.palette[number] ?? `hsl(${(number * 137.5) % 360} 60% ${36 + (number % 3) * 11}%)`;
}

function industryColour(industry) {
  return industry ? numberedColour(INDUSTRIES.indexOf(industry)) : GREY;
}

// Doubt stands out: red at a tie with another group or worse, fading to blue at certainty.
function confidenceColour(value) {
  if (value === null) return GREY;
  const doubt = Math.min(2 * (1 - value), 1);
  const channel = ([sure, unsure]) => Math.round(sure + doubt * (unsure - sure));
  return `rgb(${[[140, 215], [190, 35], [230, 20]].map(channel).join(" ")})`;
}

function shortened(text, length) {
  return text.length > length ? text.slice(0, length - 1).trim() + "…" : text;
}

function colourOf(company) {
  if (state.colour === "industry") return industryColour(company.industry);
  if (state.colour === "confidence") return confidenceColour(company.confidence);
  return numberedColour(company.group);
}

function correctionsFile() {
  // A spreadsheet runs a cell that starts like a formula. A leading apostrophe stops it.
  const asText = (cell) => (/^'*[=+\-@\t\r]/.test(cell) ? "'" + cell : cell);
  const quoted = (cell) => '"' + asText(cell).replaceAll('"', '""') + '"';
  const rows = inDateOrder([...DATA.corrections, ...state.added]);
  const lines = rows.map((row) => COLUMNS.map((column) => quoted(row[column])).join(","));
  // The byte order mark tells Excel that the text is UTF-8.
  return "\ufeff" + [COLUMNS.join(","), ...lines].join("\n") + "\n";
}
