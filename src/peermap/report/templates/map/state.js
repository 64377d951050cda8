// What the page was given by map_data.py, and what the user has chosen since.

const DATA = JSON.parse(document.getElementById("map-data").textContent);
const LEVEL_COUNT = DATA.refits.at(-1).fitted.length;
const POSITIONS = new Map(DATA.ids.map((id, position) => [id, position]));

const state = {
  // Positions in the lists of DATA. Level 0 is the coarsest, of the groups and of the industries.
  refit: DATA.refits.length - 1,
  level: 0,
  industryLevel: 0,
  perplexity: DATA.perplexities.length - 1,
  colour: "group",
  // At most one of: a `company` id, a `group` code, a `query`, or a `subset` with a title and a test.
  selection: {},
};

// The user's own work, which storage.js keeps across reloads.
const draft = {
  corrections: [],
  names: {},
  isExported: { corrections: true, names: true },
};

function shownDate() {
  return DATA.refits[state.refit].date;
}
