// The report's behaviour. Users' text only ever goes into the page as text nodes.

const $ = (id) => document.getElementById(id);
const { views, chosen, emptyWordUnspecified } = JSON.parse($("data").textContent);
const canvas = $("canvas");
const points = [...document.getElementsByName("point")];

const MIN_OPENING_ZOOM = 0.65;
const MAX_OPENING_ZOOM = 1.5;
const MAX_ZOOM = 4;
const ZOOM_STEP = 1.35;
const CROWDED_EDGES = 60;
const MAX_BUTTONS = 300;

let view;
let zoom = 1;
// A word from a table keeps its symbols, which its text may not tell apart.
let pickedWord = null;

function element(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

// The automaton

const { alphabet } = views[chosen].dfa;
const symbolOf = new Map(alphabet.map((name, symbol) => [name, symbol]));
const isCharacters = alphabet.every((name) => [...name].length === 1);
const spell = (names) => names.join(isCharacters ? "" : " ");
const accepts = (state) => view.dfa.accepting.includes(state);
const nameOf = (state) => (state === view.sink ? "sink" : state);

function symbolsOf(text) {
  if (!isCharacters) return text.split(/\s+/).filter(Boolean);
  return [...text].filter((character) => symbolOf.has(character) || character.trim());
}

function shortestWord(goal) {
  const steps = new Map([[0, null]]);
  for (const state of steps.keys()) {
    view.dfa.transitions[state].forEach((target, symbol) => steps.has(target) || steps.set(target, [state, symbol]));
  }
  const names = [];
  for (let step = steps.get(goal); step; step = steps.get(step[0])) names.push(alphabet[step[1]]);
  return spell(names.reverse()) || "ε";
}

// The drawing

const drawing = () => canvas.querySelector("svg");
const stateNode = (state) => canvas.querySelector(`[data-state="${state}"]`);
const edgeNode = (from, to) => canvas.querySelector(`[data-edge="${from} ${to}"]`);

function showView(index) {
  view = views[index];
  $("view").value = index;
  points.forEach((point) => (point.checked = Number(point.value) === index));
  $("shown")?.replaceChildren(`Shown: ${$("view").selectedOptions[0].text}.`);
  $("state").value = "";
  $("state").max = view.edges.length - 1;
  draw();
}

function draw() {
  const plain = $(`drawing-${$("view").value}`);
  const withSink = $(`${plain.id}-sink`);
  const hidesSink = withSink && !$("sink").checked;
  canvas.replaceChildren((withSink && !hidesSink ? withSink : plain).content.cloneNode(true));
  canvas.classList.toggle("crowded", canvas.querySelectorAll(".edge").length > CROWDED_EDGES);
  $("sink").disabled = !withSink;
  $("traffic").disabled = !view.traffic;
  const showsTraffic = view.traffic && $("traffic").checked;
  if (showsTraffic) drawTraffic();
  $("legend").textContent = [
    "A double circle accepts.",
    hidesSink && "A symbol with no edge leads to the sink, which rejects.",
    showsTraffic && "The wider a state's halo, the more often words visit it.",
  ].filter(Boolean).join(" ");
  setZoom(Math.max(fittingZoom(), MIN_OPENING_ZOOM));
  reveal(0);
  update();
}

function drawTraffic() {
  const nodes = [...canvas.querySelectorAll(".state")];
  const share = (node) => view.traffic[node.dataset.state];
  const most = Math.max(...nodes.map(share));
  for (const node of nodes.filter(share)) {
    const halo = node.firstChild.cloneNode();
    halo.classList.add("halo");
    halo.r.baseVal.value += 1 + 8 * Math.sqrt(share(node) / most);
    node.prepend(halo);
  }
}

function fittingZoom() {
  const { width, height } = drawing()?.viewBox.baseVal ?? {};
  const room = parseFloat(getComputedStyle(canvas).maxHeight);
  return Math.min((canvas.offsetWidth - 4) / width, (room - 4) / height, MAX_OPENING_ZOOM);
}

// Zooms about the middle of what is in view.
function setZoom(wanted) {
  if (!drawing()) return;
  const { width, height } = drawing().viewBox.baseVal;
  const across = (canvas.scrollLeft + canvas.clientWidth / 2) / canvas.scrollWidth;
  const down = (canvas.scrollTop + canvas.clientHeight / 2) / canvas.scrollHeight;
  zoom = Math.min(Math.max(wanted, Math.min(fittingZoom(), 1)), MAX_ZOOM);
  Object.assign(drawing().style, { width: `${width * zoom}px`, height: `${height * zoom}px` });
  canvas.scrollTo(across * canvas.scrollWidth - canvas.clientWidth / 2, down * canvas.scrollHeight - canvas.clientHeight / 2);
}

// Scrolls the drawing, but not the page, to a state that is out of view.
function reveal(state) {
  const node = stateNode(state)?.getBoundingClientRect();
  const box = canvas.getBoundingClientRect();
  if (node && (node.left < box.left || node.right > box.right || node.top < box.top || node.bottom > box.bottom)) {
    canvas.scrollBy(node.left - box.left - box.width / 2, node.top - box.top - box.height / 2);
  }
}

function mark(node, ...classes) {
  node?.classList.add(...classes);
  // A later element lies on top; edges stay under the states.
  if (node?.matches(".edge")) canvas.querySelector(".state").before(node);
}

// The word and the state

function update() {
  canvas.querySelectorAll(".on, .near").forEach((node) => node.classList.remove("on", "near", "selected"));
  const path = traceWord();
  const selected = inspectState();
  canvas.classList.toggle("focused", path.length > 1 || selected !== null);
  if (selected !== null || path.length > 1) reveal(selected ?? path.findLast(stateNode));
}

function stateButton(text, state) {
  const button = Object.assign(element("button", text), { type: "button" });
  button.onclick = () => {
    const list = button.parentElement;
    const place = [...list.children].indexOf(button);
    selectState(state);
    // The list was rebuilt, and the keyboard must not lose its place.
    (list.id === "path" ? list.children[place] : list.querySelector("button"))?.focus({ preventScroll: true });
  };
  return button;
}

function selectState(state) {
  $("state").value = state;
  update();
}

// Shows the typed word's path and verdict, and returns the states on it.
function traceWord() {
  const names = pickedWord ?? symbolsOf($("word").value);
  const unknown = names.find((name) => !symbolOf.has(name));
  const known = unknown === undefined ? names : names.slice(0, names.indexOf(unknown));
  const path = [0];
  for (const name of known) path.push(view.dfa.transitions[path.at(-1)][symbolOf.get(name)]);
  if (known.length) {
    path.forEach((state, step) => {
      mark(stateNode(state), "on");
      mark(edgeNode(path[step - 1], state), "on");
    });
  }
  const shown = known.slice(0, path.includes(view.sink) ? path.indexOf(view.sink) : undefined).slice(0, MAX_BUTTONS);
  const steps = shown.flatMap((name, step) => [element("span", name), stateButton(nameOf(path[step + 1]), path[step + 1])]);
  $("path").replaceChildren(...(steps.length ? [stateButton(nameOf(0), 0), ...steps] : []));
  $("verdict").textContent = unknown === undefined ? verdict(names, path) : `“${unknown}” is not in the alphabet.`;
  $("verdict").className = unknown === undefined && names.length ? (accepts(path.at(-1)) ? "accepts" : "rejects") : "";
  return path;
}

function verdict(names, path) {
  const end = path.at(-1);
  if (!names.length) {
    return `The empty word is ${emptyWordUnspecified ? "unspecified" : accepts(end) ? "accepted" : "rejected"}.`;
  }
  const fall = end === view.sink ? path.indexOf(end) : 0;
  if (fall) return `Rejected: symbol ${fall}, “${names[fall - 1]}”, leads from state ${path[fall - 1]} to the sink.`;
  return `${accepts(end) ? "Accepted" : "Rejected"}: it ends in state ${end}.`;
}

// Shows the selected state and its edges, and returns it, or null.
function inspectState() {
  const state = $("state").valueAsNumber;
  if (!view.edges[state]) {
    $("about-state").textContent = `The states are 0 to ${view.edges.length - 1}.`;
    $("edges").replaceChildren();
    return null;
  }
  const leaving = view.edges[state];
  const entering = view.edges.flatMap((edges, from) =>
    edges.filter(([to]) => to === state && from !== state).map(([, label]) => [from, label]));
  leaving.forEach(([to]) => [edgeNode(state, to), stateNode(to)].forEach((node) => mark(node, "near")));
  entering.slice(0, MAX_BUTTONS).forEach(([from]) => [edgeNode(from, state), stateNode(from)].forEach((node) => mark(node, "near")));
  mark(stateNode(state), "near", "selected");
  const kind = state === view.sink ? "is the sink" : accepts(state) ? "accepts" : "rejects";
  const traffic = view.traffic ? ` It gets ${(100 * view.traffic[state]).toPrecision(2) * 1}% of the visits.` : "";
  $("about-state").textContent = `State ${state} ${kind}.${traffic} Its shortest word: ${shortestWord(state)}`;
  $("edges").replaceChildren(
    element("b", "Edges out"),
    ...leaving.slice(0, MAX_BUTTONS).map(([to, label]) => stateButton(`${label} → ${nameOf(to)}`, to)),
    element("b", entering.length ? "Edges in" : ""),
    ...entering.slice(0, MAX_BUTTONS).map(([from, label]) => stateButton(`${label} ← ${from}`, from)),
  );
  return state;
}

// Events

$("view").onchange = () => showView(Number($("view").value));
$("sink").onchange = $("traffic").onchange = draw;
$("state").oninput = update;
$("zoom-in").onclick = () => setZoom(zoom * ZOOM_STEP);
$("zoom-out").onclick = () => setZoom(zoom / ZOOM_STEP);
$("zoom-fit").onclick = () => setZoom(fittingZoom());
$("word").oninput = () => {
  pickedWord = null;
  selectState("");
};

for (const point of points) {
  point.onchange = () => {
    // The drawing above changes its height, and the plot must stay under the pointer.
    const before = point.getBoundingClientRect().top;
    showView(Number(point.value));
    scrollBy(0, point.getBoundingClientRect().top - before);
  };
}

for (const button of document.querySelectorAll("[data-word]")) {
  button.onclick = () => {
    pickedWord = JSON.parse(button.dataset.word);
    $("word").value = spell(pickedWord);
    selectState("");
    $("automaton").scrollIntoView({ block: "nearest" });
    canvas.focus({ preventScroll: true });
  };
}

canvas.onclick = (event) => {
  const node = event.target.closest(".state");
  if (node) selectState(node.matches(".selected") ? "" : node.dataset.state);
};
canvas.onpointermove = (event) => {
  if (event.pointerType === "mouse" && event.buttons === 1) canvas.scrollBy(-event.movementX, -event.movementY);
};
canvas.onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey) return;
  if (event.key === "Escape") selectState("");
  $({ "+": "zoom-in", "=": "zoom-in", "-": "zoom-out", 0: "zoom-fit" }[event.key])?.click();
};

$("download").onclick = () => {
  const href = URL.createObjectURL(new Blob([JSON.stringify(view.dfa)], { type: "application/json" }));
  Object.assign(element("a", ""), { href, download: `dfa-${view.edges.length}.json` }).click();
};

const example = alphabet.slice(0, 8).join(" ") + (alphabet.length > 8 ? " …" : "");
$("word").placeholder = `${isCharacters ? "Symbols" : "Symbols, with spaces between"}: ${example}`;
showView(chosen);
