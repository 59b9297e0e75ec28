// Zooming, dragging, finding and tracing in parts/diagram.html. Without this, the graph scrolls at full size.

const LARGEST = 2;
const READABLE = 0.4;
const DRAG_PIXELS = 4;

const graph = document.querySelector(".graph");
const frame = graph.querySelector(".scroll");
const svg = frame.querySelector("svg");
const { width, height } = svg.viewBox.baseVal;

const scale = () => svg.getBoundingClientRect().width / width;

function fitting() {
  const { maxHeight, paddingLeft } = getComputedStyle(frame);
  const edges = 2 * parseFloat(paddingLeft) + 1;
  return Math.min((frame.offsetWidth - edges) / width, (parseFloat(maxHeight) - edges) / height, 1);
}

function centreOf(element) {
  const box = element.getBoundingClientRect();
  return { clientX: box.x + box.width / 2, clientY: box.y + box.height / 2 };
}

// What is at the given point of the screen stays there.
function zoomTo(wanted, { clientX, clientY } = centreOf(frame)) {
  const before = svg.getBoundingClientRect();
  svg.style.width = `${width * Math.min(Math.max(wanted, fitting()), LARGEST)}px`;
  const after = svg.getBoundingClientRect();
  const growth = after.width / before.width;
  frame.scrollBy(after.x + (clientX - before.x) * growth - clientX, after.y + (clientY - before.y) * growth - clientY);
}

function goTo(shape) {
  zoomTo(Math.max(scale(), 1));
  const [there, here] = [centreOf(shape), centreOf(frame)];
  frame.scrollBy(there.clientX - here.clientX, there.clientY - here.clientY);
}

function offerZooming() {
  for (const button of graph.querySelectorAll("[data-zoom]")) {
    button.addEventListener("click", () => zoomTo(scale() * button.dataset.zoom));
  }
  // Nobody can choose among labels that they cannot read.
  svg.addEventListener("click", (event) => {
    if (!event.detail || scale() >= READABLE) return;
    event.preventDefault();
    zoomTo(1, event);
  });
  // A pinch on a touchpad arrives as the wheel with Ctrl.
  frame.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoomTo(scale() * 2 ** (-Math.min(Math.max(event.deltaY, -40), 40) / 100), event);
  });
}

// Fingers and arrow keys scroll the frame without help.
function offerDragging() {
  let dragged = 0;
  frame.addEventListener("pointerdown", () => (dragged = 0));
  frame.addEventListener("dragstart", (event) => event.preventDefault());
  frame.addEventListener("pointermove", (event) => {
    if (event.pointerType !== "mouse" || event.buttons !== 1) return;
    dragged += Math.hypot(event.movementX, event.movementY);
    frame.scrollBy(-event.movementX, -event.movementY);
  });
  frame.addEventListener("click", (event) => event.detail && dragged > DRAG_PIXELS && event.preventDefault());
}

// Enter goes to the next match.
function offerFinding() {
  const box = graph.querySelector("input");
  const shapes = [...svg.querySelectorAll("a")];
  let matches = [];
  box.addEventListener("input", () => {
    const wanted = box.value.trim().toLowerCase();
    const isMatch = (shape) => wanted !== "" && shape.querySelector("title").textContent.toLowerCase().includes(wanted);
    matches = shapes.filter((shape) => shape.classList.toggle("found", isMatch(shape)));
    box.ariaInvalid = wanted !== "" && matches.length === 0;
    if (matches.length) goTo(matches[0]);
  });
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !matches.length) return;
    matches.push(matches.shift());
    goTo(matches[0]);
  });
}

// Lights every way from a lemma back to the goal, and the lines to what it uses.
function offerTracing() {
  const lines = [...svg.querySelectorAll("[data-from]")];
  const into = Map.groupBy(lines, (line) => line.dataset.to);
  function trace({ target }) {
    const start = target.closest("[data-block]")?.dataset.block;
    const above = new Set([start]);
    for (const block of above) for (const line of into.get(block) ?? []) above.add(line.dataset.from);
    for (const line of lines) line.classList.toggle("lit", above.has(line.dataset.to) || line.dataset.from === start);
  }
  frame.addEventListener("pointerover", trace);
  frame.addEventListener("focusin", trace);
}

graph.querySelector(".view").hidden = false;
zoomTo(0);
offerZooming();
offerDragging();
offerFinding();
offerTracing();
