// Shows the frames that the league computed. It knows no rules.
"use strict";
(() => {
  const $ = (id) => document.getElementById(id);
  const all = (selector) => [...document.querySelectorAll(selector)];
  const STEP_MS = 900;
  let latest = {};
  const frames = JSON.parse($("changes").textContent).map((change) => (latest = { ...latest, ...change }));
  const last = frames.length - 1;
  let at = 0;
  let player = null;
  let addressWriter = null;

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
    if ($("board")) drawBoard(frame);
    else $("picture").textContent = frame.picture;
    $("caption").textContent = frame.caption;
    $("status").textContent = frame.status;
    $("dice").replaceChildren(...frame.dice.map((colour, n) => chip(colour, colour && n >= frame.kept ? "die thrown" : "die")));
    $("arrived").replaceChildren(...frame.arrived.map((colour) => chip(colour, "chip")));
    all(".seats li").forEach((row, seat) => {
      row.classList.toggle("turn", seat === frame.seat);
      row.classList.toggle("gone", frame.gone.includes(seat));
    });
    all(".chance").forEach((figure, seat) => (figure.textContent = `${frame.chances[seat]}%`));
    $("cursor")?.style.setProperty("left", `${(100 * at) / last}%`);
    document.body.classList.toggle("over", at === last);
    $("scrub").value = at;
    $("counter").textContent = `Step ${at} of ${last}`;
    if (at === last) pause();
    // Browsers refuse to change the address as often as a slider or a held key would.
    clearTimeout(addressWriter);
    if (stepInAddress() !== at) addressWriter = setTimeout(writeAddress, 100);
  }

  function drawBoard(frame) {
    const place = (element, [x, y]) => (element.style.translate = `${x}px ${y}px`);
    for (const piece of all(".piece")) {
      place(piece, frame[piece.id]);
      piece.classList.toggle("moved", frame.moved.includes(piece.id));
    }
    $("cause").classList.toggle("acts", Boolean(frame.cause));
    if (frame.cause) place($("cause"), frame.cause);
    follow();
  }

  // A long board keeps its size, and scrolls to the pieces that moved last.
  function follow() {
    const moved = frames.slice(0, at + 1).findLast((frame) => frame.moved.length)?.moved;
    const box = $("view").getBoundingClientRect();
    const outside = (value, start, size) => value - Math.max(start + size / 5, Math.min(value, start + size - size / 5));
    for (const piece of moved ?? all(".piece").map((piece) => piece.id)) {
      const point = new DOMPoint(...frames[at][piece]).matrixTransform($("course").getScreenCTM());
      $("view").scrollBy(outside(point.x, box.x, box.width), outside(point.y, box.y, box.height));
    }
  }

  const stepInAddress = () => Number(location.hash.match(/^#step=(\d+)$/)?.[1] ?? 0);

  function writeAddress() {
    if (stepInAddress() !== at) history.replaceState(null, "", `#step=${at}`);
  }

  function pause() {
    clearTimeout(player);
    player = null;
    $("play").textContent = "Play";
  }

  function play() {
    player = setTimeout(play, STEP_MS / $("speed").value);
    $("play").textContent = "Pause";
    show(at === last ? 0 : at + 1);
  }

  function go(number) {
    pause();
    show(number);
  }

  // Back undoes a jump. If it undid single steps too, it would take a hundred presses to leave.
  function jump(number) {
    writeAddress();
    if (number !== at) history.pushState(null, "", `#step=${number}`);
    go(number);
  }

  const actions = {
    first: () => jump(0),
    back: () => go(at - 1),
    play: () => (player ? pause() : play()),
    next: () => go(at + 1),
    last: () => jump(last),
  };
  const keys = { Home: "first", ArrowLeft: "back", " ": "play", ArrowRight: "next", End: "last" };
  const isOurs = (event) => keys[event.key] && event.target !== $("speed") && !(event.altKey || event.ctrlKey || event.metaKey);
  for (const [id, action] of Object.entries(actions)) $(id).addEventListener("click", action);
  $("scrub").addEventListener("input", () => go(Number($("scrub").value)));
  $("graph")?.addEventListener("click", (event) => {
    const box = $("graph").getBoundingClientRect();
    const share = Math.max(0, Math.min((event.clientX - box.x) / box.width, 1));
    if (!event.target.closest("a")) jump(Math.round(share * last));
  });
  for (const link of all(".chances a")) link.addEventListener("click", () => $("scrub").closest("section").scrollIntoView({ block: "nearest" }));
  // Unlike hashchange, this comes at once, before a waiting write can put the old step back in the address.
  addEventListener("popstate", () => go(stepInAddress()));
  document.addEventListener("keydown", (event) => {
    if (!isOurs(event)) return;
    event.preventDefault();
    actions[keys[event.key]]();
  });
  // Or a focused button would take the space bar for a click as well.
  document.addEventListener("keyup", (event) => isOurs(event) && event.preventDefault());

  // Before anything is measured, or the pieces would glide in from the corner.
  show(stepInAddress());

  // On a narrow screen the course runs upwards.
  if ($("board")) {
    const { width, height } = $("board").viewBox.baseVal;
    const narrow = matchMedia("(max-width: 40rem) and (orientation: portrait)");
    const turn = () => {
      $("view").classList.toggle("upright", narrow.matches);
      $("board").setAttribute("viewBox", narrow.matches ? `0 0 ${height} ${width}` : `0 0 ${width} ${height}`);
      $("course").setAttribute("transform", narrow.matches ? `translate(0 ${width}) rotate(-90)` : "");
      follow();
    };
    narrow.addEventListener("change", turn);
    turn();
  }
})();
