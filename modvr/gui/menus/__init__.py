"""Every command, declared once with its shortcut, icon and state, in a file for each menu."""
