"""A private X display with a window manager, and Throng's window on it. Needs Xvfb, openbox and xdotool."""

import contextlib
import mmap
import os
import struct
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

WIDTH, HEIGHT = 1600, 1000
PATIENCE_S = 60.0
Picture: TypeAlias = NDArray[np.uint8]


def wait_for(what: str, condition: Callable[[], object], pause_s: float = 0.05) -> None:
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited in vain for {what}")
        time.sleep(pause_s)


class Desktop:
    def __init__(self, number: str, framebuffer: Path) -> None:
        self.environment = {name: value for name, value in os.environ.items() if name != "WAYLAND_DISPLAY"}
        self.environment |= {"DISPLAY": f":{number}", "WINIT_X11_SCALE_FACTOR": "1"}
        with framebuffer.open("rb") as file:
            memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        # Xvfb keeps its screen as an XWD file: a header, 12 bytes for each colour of a map, and pixels as BGRX.
        header = struct.unpack(">25I", memory[:100])
        pixels = np.frombuffer(memory, np.uint8, WIDTH * HEIGHT * 4, header[0] + 12 * header[19])
        self.screen: Picture = pixels.reshape(HEIGHT, WIDTH, 4)[:, :, 2::-1]

    def xdotool(self, *words: object) -> str:
        command = ["xdotool", *map(str, words)]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True, check=False).stdout.strip()

    def view(self, throng: str, folder: Path, *arguments: str) -> contextlib.AbstractContextManager["Window"]:
        return self.start(throng, folder, "view", *arguments)

    @contextlib.contextmanager
    def start(self, throng: str, folder: Path, *arguments: str) -> Iterator["Window"]:
        command = [os.path.abspath(throng), *arguments]
        with subprocess.Popen(command, cwd=folder, env=self.environment, stdout=subprocess.PIPE, text=True) as process:
            try:
                yield Window(self, process)
            finally:
                process.kill()


class Window:
    def __init__(self, desktop: Desktop, process: "subprocess.Popen[str]") -> None:
        self.desktop, self.process = desktop, process
        search = ("search", "--onlyvisible", "--name", " - Throng$")
        wait_for("the window", lambda: desktop.xdotool(*search) or process.poll() is not None)
        if process.poll() is not None:
            raise RuntimeError(f"throng ended with status {process.returncode}")
        self.id = desktop.xdotool(*search)
        self.do("windowactivate", "--sync")
        wait_for("its first frame", lambda: self.pixels().min() < 100 < self.pixels().mean())

    def do(self, command: str, *words: object) -> str:
        options = [word for word in words if str(word).startswith("--")]
        return self.desktop.xdotool(command, *options, self.id, *(word for word in words if word not in options))

    def pixels(self) -> Picture:
        """The window's inside. It changes with the screen, so copy it to keep it."""
        size = dict(line.split("=") for line in self.do("getwindowgeometry", "--shell").split())
        # xdotool counts the frame twice in a window's position, but places the pointer rightly.
        if not hasattr(self, "corner"):
            found = self.desktop.xdotool("mousemove", "--window", self.id, 0, 0, "getmouselocation", "--shell")
            self.corner = [int(line.split("=")[1]) for line in found.split()[:2]]
        x, y = self.corner
        return self.desktop.screen[y : y + int(size["HEIGHT"]), x : x + int(size["WIDTH"])]

    def press(self, *keys: str) -> None:
        self.desktop.xdotool("key", *keys)

    def mouse(self, x: float, y: float, *words: object) -> None:
        """Moves the pointer to a pixel of the window, and then does what the words say."""
        self.desktop.xdotool("mousemove", "--window", self.id, round(x), round(y), *words)

    def write(self, text: str) -> None:
        # xdotool would type a line end as the key Linefeed, which keyboards do not have.
        self.desktop.xdotool("type", "--", text.replace("\n", "\r"))

    def close(self) -> str:
        """Has the window manager close it, and returns what the command printed."""
        self.press("alt+F4")
        printed = self.process.communicate(timeout=PATIENCE_S)[0]
        if self.process.returncode != 0:
            raise RuntimeError(f"throng ended with status {self.process.returncode}")
        return printed


@contextlib.contextmanager
def open_desktop() -> Iterator[Desktop]:
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        xvfb = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-nocursor", "-fbdir", str(folder)]
        xvfb += ["-screen", "0", f"{WIDTH}x{HEIGHT}x24"]
        server = stack.enter_context(subprocess.Popen(xvfb, stdout=subprocess.PIPE, text=True))
        stack.callback(server.terminate)
        number = server.stdout.readline().strip() if server.stdout else ""
        desktop = Desktop(number, folder / "Xvfb_screen0")
        quiet = subprocess.DEVNULL
        manager = stack.enter_context(subprocess.Popen("openbox", env=desktop.environment, stdout=quiet, stderr=quiet))
        stack.callback(manager.terminate)
        # Openbox may miss a window that opens while it starts, so it must first have obeyed a request.
        wait_for("the window manager", lambda: desktop.xdotool("set_num_desktops", 1, "get_num_desktops") == "1")
        yield desktop
