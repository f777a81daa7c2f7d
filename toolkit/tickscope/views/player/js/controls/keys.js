// The keyboard, and keeping the focus where the keys work.

const KEYS = {
  " ": ({ controls }) => controls.toggle(),
  ArrowRight: ({ controls }, far) => controls.step(far ? 10 : 1),
  ArrowLeft: ({ controls }, far) => controls.step(far ? -10 : -1),
  "+": ({ controls }) => controls.shiftSpeed(1),
  "=": ({ controls }) => controls.shiftSpeed(1),
  "-": ({ controls }) => controls.shiftSpeed(-1),
  Home: ({ transport }) => transport.seek(transport.scene.span[0]),
  End: ({ transport }) => transport.seek(transport.scene.span[1]),
  "[": ({ transport }) => moveLoopEnd(transport, 0),
  "]": ({ transport }) => moveLoopEnd(transport, 1),
  ",": ({ chapters }) => chapters.turn(-1),
  ".": ({ chapters }) => chapters.turn(1),
  p: ({ transport }) => transport.stepToMark(-1),
  n: ({ transport }) => transport.stepToMark(1),
  f: ({ toolbar }) => toolbar.toggleFullScreen(),
};

const FIELDS = "input[type=text], textarea, select";
const PRESSED_BY_SPACE = "button, summary, input[type=checkbox]";
const BARS = ":is(.ts-toolbar, .ts-seek, .ts-footer)";

/** Give a view its keys. Any key that is not in KEYS, and any with Ctrl, Alt or Meta, is left to the notebook. */
export function listenForKeys(view) {
  const { root } = view;
  const takeFocus = () => root.focus({ preventScroll: true });
  let usingPointer = false;
  root.addEventListener("keydown", (event) => {
    usingPointer = false;
    onKey(event, view);
  });
  // Plotly cancels a press on a chart, so the browser would leave the focus in whichever cell had it.
  root.addEventListener("pointerdown", ({ target }) => {
    usingPointer = true;
    if (target.closest(".ts-body") && !target.matches("select")) takeFocus();
  });
  // A control that was used with the mouse hands the focus back, so that Space plays and does not press it again.
  root.addEventListener("click", ({ target }) => usingPointer && target.closest(`${BARS} button`) && takeFocus());
  root.addEventListener("change", ({ target }) => usingPointer && target.matches(":is(.ts-footer, .ts-head) select") && takeFocus());
}

function onKey(event, view) {
  const { key, target } = event;
  const command = event.ctrlKey || event.metaKey;
  if (target.matches(FIELDS)) {
    // The notebook hears only "save" from a field. Its Shift+Enter, say, would run the cell and lose the text.
    if (!(command && key.toLowerCase() === "s")) event.stopPropagation();
    return;
  }
  if (!KEYS[key] || command || event.altKey || !view.transport.scene) return;
  event.stopPropagation();
  if (key === " " && target.matches(PRESSED_BY_SPACE)) return;
  event.preventDefault();
  KEYS[key](view, event.shiftKey);
}

/** Put the loop's start (0) or end (1) at the cursor. If that would turn it inside out, its other end is the day's. */
function moveLoopEnd(transport, which) {
  const candidates = [transport.loop ?? transport.scene.span, transport.scene.span];
  const span = candidates.map((pair) => pair.with(which, transport.frame.t)).find(([start, end]) => start < end);
  if (span) transport.setLoop(span);
}
