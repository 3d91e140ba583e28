// The drawn board. It is one stop for Tab, and the arrow keys move among its places.

const ARROWS = { ArrowUp: [0, -1], ArrowDown: [0, 1], ArrowLeft: [-1, 0], ArrowRight: [1, 0] };

const board = document.getElementById("board");
const spot = (name) => board.querySelector(`[data-spot="${name}"]`);
const options = () => [...board.querySelectorAll(".option")];

// Where the keyboard was. A drawing is replaced whole, so this outlasts any element of it.
let place = [0, 0];

function centre(option) {
  const { x, y, width, height } = option.querySelector(".area").getBBox();
  return [x + width / 2, y + height / 2];
}

// With a direction, only places that lie that way count, and going straight is preferred.
function nearest(candidates, [right, down] = [0, 0]) {
  const cost = (option) => {
    const [x, y] = centre(option).map((far, axis) => far - place[axis]);
    if ((right || down) && x * right + y * down <= 0) return Infinity;
    return Math.hypot(x, y) + 2 * Math.abs(x * down - y * right);
  };
  return candidates.filter((each) => cost(each) < Infinity).sort((a, b) => cost(a) - cost(b))[0];
}

function makeTabStop(chosen) {
  for (const option of options()) option.setAttribute("tabindex", option === chosen ? 0 : -1);
}

// `onClick` is given the clicks so far. Without `walks`, the arrow keys are left to the page.
export function showBoard({ entry, trail }, onClick, walks) {
  const { direct } = entry;
  const hadFocus = board.contains(document.activeElement);
  const drawing = new DOMParser().parseFromString(entry.svg, "image/svg+xml");
  board.replaceChildren(drawing.documentElement);
  for (const name of trail) spot(name).classList.add("trail");
  for (const name of entry.targets) spot(name).classList.add("target");
  spot(entry.held)?.classList.add("held");
  for (const [name, clicks] of Object.entries(entry.options)) {
    const option = spot(name);
    option.classList.add("option");
    option.classList.toggle("direct", name in direct);
    if (name in direct) option.dataset.move = direct[name];
    option.setAttribute("role", "button");
    option.setAttribute("aria-label", name);
    option.onclick = (event) => onClick(clicks, event);
    option.onfocus = () => {
      place = centre(option);
      makeTabStop(option);
    };
    option.onkeydown = (event) => {
      if (["Enter", " "].includes(event.key)) option.onclick(event);
      else if (walks && event.key in ARROWS) nearest(options(), ARROWS[event.key])?.focus();
      else return;
      event.preventDefault();
    };
  }
  const stop = nearest([...board.querySelectorAll(".option.target")]);
  makeTabStop(stop);
  if (hadFocus) (stop ?? board).focus({ preventScroll: true });
}

export function showBoardValues(values) {
  for (const option of board.querySelectorAll(".direct")) {
    option.querySelector(".note").textContent = values.get(option.dataset.move) ?? "";
  }
}
