"""Whether OpenGL works. VTK says that it does even where it is about to crash, so some pixels are drawn."""

import sys
from functools import cache

from modvr.background.checks import Check, Probe

_CODE = """
import os, re
import vtkmodules.vtkRenderingOpenGL2
from vtkmodules.vtkCommonCore import vtkUnsignedCharArray
from vtkmodules.vtkRenderingCore import vtkRenderer, vtkRenderWindow
window, renderer, pixels = vtkRenderWindow(), vtkRenderer(), vtkUnsignedCharArray()
renderer.SetBackground(1, 0, 0)
window.SetOffScreenRendering(True)
if hasattr(window, "SetConnectContextToNSView"):  # or macOS would show this process in the Dock
    window.SetConnectContextToNSView(False)
window.SetSize(8, 8)
window.AddRenderer(renderer)
window.Render()
window.GetPixelData(0, 0, 0, 0, True, pixels, 0)
assert pixels.GetTuple3(0) == (255, 0, 0)
names = re.findall(r"OpenGL (?:renderer|version) string: *(.*)", window.ReportCapabilities())
print("; ".join(names) or "works", flush=True)
os._exit(0)
"""
_REMEDIES = {
    "linux": "On Debian or Ubuntu, run: sudo apt install libgl1 libegl1 libegl-mesa0 libgl1-mesa-dri",
    "win32": "Install the graphics driver, or Microsoft's OpenGL Compatibility Pack in a virtual machine",
}
SOFTWARE = ("llvmpipe", "softpipe", "swrast", "swiftshader", "software", "basic render", "gdi generic")
"""Parts of the names that OpenGL gives to renderers that have no GPU."""


def is_software(renderer: str) -> bool:
    return any(name in renderer.casefold() for name in SOFTWARE)


@cache
def start_opengl_probe() -> Probe:
    """Only one is ever started, and `check_opengl` waits for it."""
    remedy = _REMEDIES.get(sys.platform, "Run modvr in a desktop login with a working graphics driver")
    return Probe("OpenGL", _CODE, f"OpenGL 3.2 is not available, so nothing can be drawn. {remedy}")


@cache
def check_opengl() -> Check:
    return start_opengl_probe().result()
