// Shows the frames that the league computed. It knows no rules.
"use strict";
(() => {
  const $ = (id) => document.getElementById(id);
  const frames = JSON.parse($("frames").textContent);
  const last = frames.length - 1;
  let at = 0;
  let timer = null;

  function chip(colour, kind) {
    const element = document.createElement("b");
    element.className = `${kind} ${colour ?? "white"}`;
    element.textContent = colour ? colour[0].toUpperCase() : "?";
    element.title = colour ?? "in hand";
    return element;
  }

  function show(number) {
    at = Math.max(0, Math.min(number, last));
    const frame = frames[at];
    for (const [colour, [x, y]] of Object.entries(frame.at)) {
      $(colour).style.translate = `${x}px ${y}px`;
      $(colour).classList.toggle("moved", frame.moved.includes(colour));
    }
    if ($("picture")) $("picture").textContent = frame.picture;
    $("caption").textContent = frame.caption;
    $("status").textContent = frame.status;
    $("dice").replaceChildren(...frame.dice.map((colour) => chip(colour, "die")));
    $("arrived").replaceChildren(...frame.arrived.map((colour) => chip(colour, "chip")));
    document.querySelectorAll(".seats li").forEach((row, seat) => row.classList.toggle("turn", seat === frame.seat));
    document.body.classList.toggle("over", at === last);
    $("scrub").value = at;
    if (at === last) pause();
  }

  function pause() {
    clearInterval(timer);
    timer = null;
    $("play").textContent = "Play";
  }

  function playOrPause() {
    if (timer) return pause();
    show(at === last ? 0 : at + 1);
    if (at === last) return;
    timer = setInterval(() => show(at + 1), 900);
    $("play").textContent = "Pause";
  }

  function go(number) {
    pause();
    show(number);
  }

  const actions = {
    first: () => go(0),
    back: () => go(at - 1),
    play: playOrPause,
    next: () => go(at + 1),
    last: () => go(last),
  };
  const keys = { Home: "first", ArrowLeft: "back", " ": "play", ArrowRight: "next", End: "last" };
  for (const [id, action] of Object.entries(actions)) $(id).addEventListener("click", action);
  $("scrub").addEventListener("input", () => go(Number($("scrub").value)));
  document.addEventListener("keydown", (event) => {
    if (!keys[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    actions[keys[event.key]]();
  });
  // Or a focused button would take the space bar for a click as well.
  document.addEventListener("keyup", (event) => event.key === " " && event.preventDefault());

  // On a narrow screen the course runs upwards.
  const size = $("board") && DOMRect.fromRect($("board").viewBox.baseVal);
  const narrow = matchMedia("(max-width: 40rem) and (orientation: portrait)");
  function turn() {
    if (!$("board")) return;
    const { width, height } = size;
    $("board").classList.toggle("upright", narrow.matches);
    $("board").setAttribute("viewBox", narrow.matches ? `0 0 ${height} ${width}` : `0 0 ${width} ${height}`);
    $("course").setAttribute("transform", narrow.matches ? `translate(0 ${width}) rotate(-90)` : "");
  }
  narrow.addEventListener("change", turn);
  turn();
  show(0);
})();
