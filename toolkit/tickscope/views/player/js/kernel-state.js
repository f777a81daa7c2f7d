// Whether the kernel behind a widget is still there.

const ENDED = ["restarting", "autorestarting", "dead"];

/** Call `onGone` when the kernel of a widget's model restarts or is shut down. Gives a function that stops watching. */
export function watchKernel(model, onGone) {
  const kernel = model.widget_manager?.kernel; // JupyterLab and Notebook have it; other hosts only close the comm
  const onStatus = (_, status) => ENDED.includes(status) && onGone();
  model.on("comm_live_update", onGone);
  kernel?.statusChanged?.connect(onStatus);
  kernel?.disposed?.connect(onGone);
  return () => {
    model.off("comm_live_update", onGone);
    kernel?.statusChanged?.disconnect(onStatus);
    kernel?.disposed?.disconnect(onGone);
  };
}
