"""The room's layers. What is translucent is blended in this order, so it goes from the floor up."""

from modvr.render.layers import cues, decision, gaze, ground, handles, marks, objects, others, walkers, walls

ROOM_LAYERS = (
    ground.FloorLayer,
    walls.WallsLayer,
    ground.GridLayer,
    ground.PathLayer,
    others.CloudLayer,
    gaze.HeatMapLayer,
    others.RoutesLayer,
    decision.DialLayer,
    marks.ShadowsLayer,
    marks.FootprintsLayer,
    walkers.TrailsLayer,
    decision.RoseLayer,
    handles.WaypointsLayer,
    handles.StartLayer,
    cues.CuesLayer,
    objects.ObjectsLayer,
    others.CrowdLayer,
    gaze.GazeLayer,
    gaze.ScanPathLayer,
    walkers.FiguresLayer,
)
