// The server knows the rules and draws the board. This keeps the game so far, and shows it.

// Milliseconds for which a turn that needs no click stays on the screen.
const PAUSE = { theirs: 350, pass: 1200 };

const byId = (id) => document.getElementById(id);
const sleep = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));
const spot = (name) => byId("board").querySelector(`[data-spot="${name}"]`);

let setup;
let sitting = {};
let history = [];
let lastValues = {};

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

async function ask(question, about) {
  const response = await fetch(`api/${question}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(about),
  }).catch(() => {
    throw new Error("tdplay does not answer. Is it still running?");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

// An answer is dropped if the game has changed since its question.
async function change(changes) {
  const mine = (sitting = { ...sitting, ...changes });
  const play = (move) => change({ moves: [...mine.moves, move], clicks: [] });
  document.body.dataset.phase = "busy";
  try {
    const view = await ask("view", mine);
    if (mine !== sitting) return;
    if (view.entry.move !== null) return play(view.entry.move);
    show(view, play);
    if (view.phase in PAUSE) {
      const reply = view.phase === "pass" ? { move: "pass" } : ask("reply", mine);
      const [{ move }] = await Promise.all([reply, sleep(PAUSE[view.phase])]);
      if (mine === sitting) play(move);
    } else if (view.phase === "yours" && setup.has_values && byId("values").checked) {
      const values = await valuesOf(mine);
      if (mine === sitting) showMoves(values, play);
    }
  } catch (error) {
    if (mine === sitting) showError(error);
  }
}

// One search serves all the clicks of a move.
async function valuesOf(about) {
  const key = JSON.stringify({ ...about, clicks: [] });
  if (lastValues.key !== key) lastValues = { key, answer: ask("values", about) };
  return (await lastValues.answer).values;
}

function showStatus(phase, status, prompt) {
  document.body.dataset.phase = phase;
  byId("status").textContent = status;
  byId("prompt").textContent = prompt;
}

function showError(error) {
  lastValues = {};
  showStatus("error", "Something went wrong", error.message);
}

function show(view, play) {
  history = view.history;
  showBoard(view);
  showMoves(view.legal.map((move) => [move]), play);
  byId("history").replaceChildren(...history.map(historyLine).reverse());
  byId("undo").disabled = !sitting.clicks.length && lastChoice() < 0;
  showStatus(view.phase, view.status, view.entry.prompt);
}

function historyLine({ phase, dice, move }) {
  const roll = dice.length ? ` (${dice.join("-")})` : "";
  return element("li", {}, `${phase === "theirs" ? "Opponent" : "You"}${roll}: ${move}`);
}

function showBoard({ entry, trail, legal }) {
  const drawing = new DOMParser().parseFromString(entry.svg, "image/svg+xml");
  byId("board").replaceChildren(drawing.documentElement);
  for (const name of trail) spot(name).classList.add("trail");
  for (const name of entry.targets) spot(name).classList.add("target");
  spot(entry.held)?.classList.add("held");
  for (const [name, clicks] of Object.entries(entry.options)) {
    const option = spot(name);
    option.classList.add("option");
    option.classList.toggle("direct", legal.includes(name));
    option.setAttribute("tabindex", 0);
    option.setAttribute("role", "button");
    option.setAttribute("aria-label", name);
    option.onclick = whenIdle(() => change({ clicks }));
    option.onkeydown = ({ key }) => ["Enter", " "].includes(key) && option.onclick();
  }
}

// What is on the screen is out of date while an answer is awaited.
function whenIdle(action) {
  return () => document.body.dataset.phase === "yours" && action();
}

function showMoves(moves, play) {
  const values = new Map(moves);
  const max = Math.max(1, ...moves.map(([, value]) => Math.abs(value ?? 0)));
  const rows = moves.map(([move, value]) => {
    const row = element("button", { onclick: whenIdle(() => play(move)) });
    row.append(element("span", {}, move));
    if (value) {
      row.append(element("meter", { min: -max, max, value }));
      row.append(element("span", { className: "value" }, value));
    }
    return row;
  });
  byId("moves").replaceChildren(...rows);
  for (const option of document.querySelectorAll(".direct")) {
    option.querySelector(".note").textContent = values.get(option.dataset.spot) ?? "";
  }
}

function lastChoice() {
  return history.findLastIndex(({ phase }) => phase === "yours");
}

function undo() {
  if (sitting.clicks.length) change({ clicks: [] });
  else if (lastChoice() >= 0) change({ moves: sitting.moves.slice(0, lastChoice()) });
}

function newGame() {
  const seed = setup.seed ?? Math.floor(Math.random() * 1e6);
  const [seat, strength] = [byId("seat").selectedIndex, byId("strength").value];
  change({ seat, strength, seed, moves: [], clicks: [] });
}

function offer(id, names, chosen) {
  byId(id).append(...names.map((name) => new Option(name, name, false, name === chosen)));
}

try {
  setup = await ask("setup", {});
  document.title = byId("title").textContent = `${setup.title} · tdplay`;
  offer("seat", setup.sides, setup.sides[setup.seat]);
  offer("strength", setup.strengths, setup.strength);
  byId("values-switch").hidden = !setup.has_values;
  byId("new").onclick = byId("seat").onchange = newGame;
  byId("strength").onchange = () => change({ strength: byId("strength").value });
  byId("values").onchange = () => change({});
  byId("undo").onclick = undo;
  newGame();
} catch (error) {
  showError(error);
}
