"""The File menu: opening, saving and exporting."""

from modvr.gui.commands import Command, Groups
lazy from modvr.gui.window import Window


def file_menu(window: Window) -> Groups:
    files = window.files
    sessions = window.sessions
    exports = window.exports

    def fitted() -> bool:
        return not (window.session.awaits_fit or window.fitting.fitter.busy)

    return [
        [
            Command(
                "open-folder",
                "Open folder…",
                "Ctrl+O",
                files.choose_folder,
                "folder-open-outline",
                short="Open",
            ),
            Command("open-files", "Open a session or trial files…", "Ctrl+Shift+O", files.choose_files),
            Command("import", "Import recording…", "Ctrl+I", files.choose_recording),
            Command("attach", "Attach a room or a scene to this trial…", "", files.attach_room),
            Command(
                "parts",
                "Give kinds to the scene's parts…",
                "",
                files.name_parts,
                enabled=lambda: window.session.trial.room.scene is not None,
            ),
            Command("plugin", "Load a plug-in…", "", files.choose_plugin),
        ],
        [
            Command("open-samples", "Open the simulated samples", "", files.open_samples),
            Command("open-scene", "Open the furnished sample scene", "", files.open_sample_scene),
            Command("open-talk", "Open the sample talk", "", files.open_sample_talk),
            Command(
                "download",
                "Download and open the real study…",
                "",
                files.download,
                enabled=lambda: not files.downloader.busy,
            ),
        ],
        [
            Command("save", "Save session", "Ctrl+S", sessions.save),
            Command("save-as", "Save session as…", "Ctrl+Shift+S", sessions.save_as),
        ],
        [
            Command(
                "export",
                "Export a video, picture, figure or deck…",
                "Ctrl+E",
                exports.choose,
                "movie-open-outline",
                enabled=fitted,
                short="Export",
            ),
            Command("copy", "Copy picture for a slide", "Ctrl+C", exports.copy_picture, enabled=fitted),
            Command(
                "cancel-exports",
                "Cancel all exports",
                "",
                exports.cancel_all,
                enabled=lambda: exports.worker.busy,
            ),
        ],
        [Command("quit", "Quit", "Ctrl+Q", window.close)],
    ]
