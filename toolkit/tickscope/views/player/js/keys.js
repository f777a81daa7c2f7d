// The keyboard, while the player has focus. Any other key, and any with Ctrl, Alt or Meta, is left to the notebook.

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
};

export function onKey(event, view) {
  const { key, target } = event;
  const typing = target.matches("input[type=text], textarea, select");
  const pressing = key === " " && target.matches("button, summary, input[type=checkbox]");
  if (typing && key === "Enter") event.stopPropagation(); // or JupyterLab would swallow it
  if (!KEYS[key] || typing || event.ctrlKey || event.altKey || event.metaKey || !view.transport.scene) return;
  event.stopPropagation();
  if (pressing) return;
  event.preventDefault();
  KEYS[key](view, event.shiftKey);
}

function moveLoopEnd(transport, which) {
  const candidates = [transport.loop ?? transport.scene.span, transport.scene.span];
  const span = candidates.map((pair) => pair.with(which, transport.frame.t)).find(([start, end]) => start < end);
  if (span) transport.setLoop(span);
}
