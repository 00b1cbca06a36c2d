"""The Playback menu: the clock, and going from trial to trial."""

from modvr.gui.commands import Command, Groups
lazy from modvr.gui.window import Window

JUMP_S = 3


def playback_menu(window: Window) -> Groups:
    session = window.session
    clock = session.clock

    def at_desk() -> bool:
        return not window.presenter.presenting

    return [
        [
            Command("play", "Play or pause", "Space", clock.toggle),
            Command(
                "loop", "Loop", "L", lambda: clock.set_loop(not clock.loop), "repeat", lambda: clock.loop
            ),
            Command("slower", "Slower", "[", lambda: clock.shift_speed(-1)),
            Command("faster", "Faster", "]", lambda: clock.shift_speed(+1)),
            Command(
                "sounds", "Contact sounds", "Ctrl+M", window.speaker.toggle, checked=lambda: session.sounds
            ),
        ],
        [
            Command("back", "Step back", "Left", lambda: clock.step(-1), "step-backward", enabled=at_desk),
            Command(
                "forward", "Step forward", "Right", lambda: clock.step(+1), "step-forward", enabled=at_desk
            ),
            Command("jump-back", f"Back {JUMP_S} s", "Shift+Left", lambda: clock.seek(clock.t - JUMP_S)),
            Command(
                "jump-forward", f"Forward {JUMP_S} s", "Shift+Right", lambda: clock.seek(clock.t + JUMP_S)
            ),
            Command("start", "Go to the start", "Home", lambda: clock.seek(0), "skip-backward"),
            Command("end", "Go to the end", "End", lambda: clock.seek(clock.duration_s)),
        ],
        [
            Command("previous", "Previous trial", "P", lambda: window.browser.step(-1)),
            Command("next", "Next trial", "N", lambda: window.browser.step(+1)),
        ],
    ]
