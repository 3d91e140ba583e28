// The server knows the rules and draws the board. This keeps the game so far, and shows it.

import { showBoard, showBoardValues } from "./board.js";

// Milliseconds for which a turn that needs no click stays on the screen.
const PAUSE = { theirs: 350, pass: 1200 };
const MOST_HISTORY = 300;

const byId = (id) => document.getElementById(id);
const sleep = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));
const phase = () => document.body.dataset.phase;

let setup;
let sitting = { tab: Math.random().toString(36) };
let shown = { history: [], legal: [] };
let lastValues = {};
let lastClickMoved = false;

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
    throw new Error(`tdplay does not answer. Start it again with --port ${location.port} to go on.`);
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

// An answer is dropped if the game has changed since its question.
async function change(changes) {
  const mine = (sitting = { ...sitting, ...changes });
  sessionStorage.setItem(setup.identity, JSON.stringify({ ...mine, clicks: [] }));
  document.body.dataset.phase = "busy";
  try {
    const view = await ask("view", mine);
    if (mine !== sitting) return;
    if (view.entry.move !== null) return playClicked(view.entry.move);
    show(view);
    if (view.phase in PAUSE) {
      const reply = view.phase === "pass" ? { move: "pass" } : ask("reply", mine);
      const [{ move }] = await Promise.all([reply, sleep(view.is_about_cube ? 0 : PAUSE[view.phase])]);
      if (mine === sitting) play(move);
    } else if (view.phase === "yours" && setup.has_values && byId("values").checked) {
      const values = await valuesOf(mine);
      if (mine === sitting) showValues(values);
    }
  } catch (error) {
    if (mine === sitting) showError(error);
  }
}

function play(move) {
  change({ moves: [...sitting.moves, move], clicks: [] });
}

function playClicked(move) {
  lastClickMoved = true;
  play(move);
}

// What is on the screen is out of date while an answer is awaited. The second half of a double click
// may come after the reply, and must not be another move.
function whenIdle(action, event) {
  if (phase() === "error") change({});
  if (phase() !== "yours" || (lastClickMoved && event.detail > 1)) return;
  lastClickMoved = false;
  action();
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
  byId("retry").hidden = phase !== "error";
}

function showError(error) {
  lastValues = {};
  showStatus("error", "Something went wrong", error.message);
}

function show(view) {
  shown = view;
  if (view.phase !== "yours") lastValues = {};
  const onClick = (clicks, event) => whenIdle(() => change({ clicks }), event);
  showBoard(view, onClick, !setup.has_arrows);
  showMoves(view.legal);
  const lines = view.history.filter((each) => each.is_shown).map(historyLine);
  byId("history").start = lines.length;
  const latest = lines.slice(-MOST_HISTORY).reverse();
  byId("history").replaceChildren(...latest.map((line) => element("li", {}, line)));
  const reply = view.history.at(-1)?.phase === "theirs" ? lines.at(-1) : "";
  byId("note").textContent = [reply, view.note].filter(Boolean).join(". ");
  byId("undo").disabled = !sitting.clicks.length && lastChoice() < 0;
  byId("review").elements.game.value = JSON.stringify({ ...sitting, clicks: [] });
  document.body.dataset.result = view.result;
  showStatus(view.phase, view.status, view.entry.prompt);
}

function historyLine({ phase, dice, move }) {
  const roll = dice.length ? ` (${dice.join("-")})` : "";
  return `${phase === "theirs" ? "Opponent" : "You"}${roll}: ${move}`;
}

function showMoves(moves) {
  const list = byId("moves");
  const hadFocus = list.contains(document.activeElement);
  const rows = moves.map((move) => {
    const onclick = (event) => whenIdle(() => playClicked(move), event);
    const parts = [element("span", {}, move), element("meter", {}), element("span", {})];
    return element("button", { onclick, value: move }, ...parts);
  });
  list.replaceChildren(...rows);
  if (hadFocus) (rows[0] ?? list).focus({ preventScroll: true });
}

// The rows keep their order, since the pointer may be on its way to one.
function showValues(bestFirst) {
  const values = new Map(bestFirst);
  const max = Math.max(1, ...bestFirst.map(([, value]) => Math.abs(value)));
  const rows = new Map([...byId("moves").children].map((row) => [row.value, row]));
  for (const [move, value] of values) {
    const row = rows.get(move);
    row.className = value === bestFirst[0][1] ? "valued best" : "valued";
    Object.assign(row.children[1], { min: -max, max, value });
    Object.assign(row.children[2], { className: "value", textContent: value });
  }
  byId("sort").onclick = () => {
    const sorted = [...values.keys()].map((move) => rows.get(move));
    if (sorted[0].isConnected) byId("moves").append(...sorted);
  };
  showBoardValues(values);
}

function lastChoice() {
  return shown.history.findLastIndex(({ phase }) => phase === "yours");
}

function undo() {
  if (sitting.clicks.length) change({ clicks: [] });
  else if (lastChoice() >= 0) change({ moves: sitting.moves.slice(0, lastChoice()) });
}

function newGame() {
  const isUnderWay = lastChoice() >= 0 && shown.phase !== "over";
  if (isUnderWay && !confirm("Give up this game, and start a new one?")) {
    byId("seat").selectedIndex = sitting.seat;
    return;
  }
  const seed = setup.seed ?? Math.floor(Math.random() * 1e6);
  const [seat, strength] = [byId("seat").selectedIndex, byId("strength").value];
  change({ seat, strength, seed, moves: [], clicks: [] });
}

function slide(event) {
  const move = event.key.replace(/^Arrow/, "").toLowerCase();
  if (!event.key.startsWith("Arrow") || event.target.matches("select")) return;
  event.preventDefault();
  if (shown.legal.includes(move)) whenIdle(() => play(move), event);
}

function offer(id, names, chosen) {
  byId(id).append(...names.map((name) => new Option(name, name, false, name === chosen)));
}

byId("retry").onclick = () => (setup ? change({}) : location.reload());
try {
  setup = await ask("setup", {});
  const kept = JSON.parse(sessionStorage.getItem(setup.identity));
  const strength = setup.strengths.includes(kept?.strength) ? kept.strength : setup.strength;
  document.title = byId("title").textContent = `${setup.title} · tdplay`;
  offer("seat", setup.sides, setup.sides[kept?.seat ?? setup.seat]);
  offer("strength", setup.strengths, strength);
  byId("values-switch").hidden = !setup.has_values;
  byId("review").hidden = !setup.has_review;
  byId("new").onclick = byId("seat").onchange = newGame;
  byId("strength").onchange = () => change({ strength: byId("strength").value });
  byId("values").onchange = () => change({});
  byId("undo").onclick = undo;
  if (setup.has_arrows) document.onkeydown = slide;
  if (kept) change({ ...kept, strength, tab: sitting.tab });
  else newGame();
} catch (error) {
  showError(error);
}
