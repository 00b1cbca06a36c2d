"""Scenes in glTF, GLB and OBJ files. Only `vtk_reading.py` meets VTK, and it runs in a child process."""
