"""The player over a window as an MP4 or a GIF, with the notes as captions."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from tickscope.analysis import is_limit_queue
from tickscope.language import Message
from tickscope.views.export.browser import opened, optional_library
from tickscope.views.export.contents import Contents
from tickscope.views.export.page import player_fields, render_export
from tickscope.views.export.progress import progress
from tickscope.views.export.storyboard import FRAME_RATE, storyboard
from tickscope.views.panels import PanelChoice
from tickscope.views.panels.notes import chapters

_WIDTH, _HEIGHT = 1280, 720
_SHARPNESS = {"mp4": 1.5, "gif": 1}
_PASSES = {
    # H.264 in 4:2:0 is what slides, phones and chat programs play.
    "mp4": [
        f"-vf fps={FRAME_RATE},format=yuv420p -c:v libx264 -preset veryfast -crf 20 "
        "-movflags +faststart -t {length} film.mp4"
    ],
    # With one palette for the whole film, a frame holds only what changed.
    "gif": [
        "-vf palettegen -update 1 palette.png",
        "-i palette.png -lavfi paletteuse=dither=none -fps_mode vfr film.gif",
    ],
}
"""FFmpeg's arguments after those that read the pictures."""
_FAILED = Message("FFmpeg could not write the film: {reason}", "FFmpeg 未能生成视频：{reason}")
_SHOW = """([t, p, number, moving]) => {
  const [transport] = globalThis.tickscope.transports.values();
  transport.source.seek({ t, p });
  transport.show(transport.frame);
  document.querySelectorAll(".ts-subtitle").forEach((caption, index) => {
    caption.hidden = index !== number;
    caption.classList.toggle("ts-past", moving);
    // A long note shrinks until it fits. One that still does not is marked as cut short.
    const overflows = () => caption.scrollHeight > caption.clientHeight;
    for (let size = 22; size >= 13 && overflows(); size--) caption.style.fontSize = `${size}px`;
    caption.classList.toggle("ts-cut", overflows());
  });
}"""


def film(contents: Contents, form: str, seconds: float, shown: bool) -> bytes:
    """The "mp4" or the "gif". `seconds` is how long it plays between its stops."""
    ffmpeg = optional_library("imageio_ffmpeg").get_ffmpeg_exe()
    fmt, replay, first, last = contents.fmt, contents.replay, contents.first, contents.last
    notes = chapters(replay, contents.notes)
    shots = storyboard(replay, first, last, notes, seconds)
    with progress(len(shots) + 1, shown) as bar, TemporaryDirectory() as temporary:
        recording = contents.recording(first, _usual_panels(contents))
        html = render_export("export/film.html", contents, notes=notes, **player_fields(recording, []))
        folder, playlist = Path(temporary), []
        with opened(html, _WIDTH, _HEIGHT, _SHARPNESS[form]) as tab:
            tab.wait_for(".ts-player.ts-live")
            for number, (moment, caption, frames) in enumerate(shots):
                tab.run(_SHOW, [moment.time - fmt.origin, moment.position, caption, frames == 1])
                (folder / f"{number}.png").write_bytes(tab.frame())
                playlist.append(f"file {number}.png\nduration {frames / FRAME_RATE}\n")
                bar.update()
        # FFmpeg keeps a picture for its duration only if another follows it.
        (folder / "playlist.txt").write_text("".join([*playlist, f"file {len(shots) - 1}.png\n"]))
        length = (sum(shot.frames for shot in shots) + 1) / FRAME_RATE
        for arguments in _PASSES[form]:
            reading = "-nostdin -loglevel error -f concat -i playlist.txt"
            command = [ffmpeg, *f"{reading} {arguments.format(length=length)}".split()]
            done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
            if done.returncode:
                raise OSError(_FAILED(reason=done.stderr.decode(errors="replace").strip()))
        return (folder / f"film.{form}").read_bytes()


def _usual_panels(contents: Contents) -> PanelChoice:
    """Fewer than a page has, so that each can be read across a room."""
    if any(map(is_limit_queue, contents.rows)):
        return ["tape", "limit_queue", "ladder"]
    return ["tape", "depth", "queue", "ladder"] if contents.replay.has_orders else "default"
