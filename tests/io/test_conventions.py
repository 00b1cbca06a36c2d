import numpy as np
import pytest

import modvr
from tests.helpers import opened


class TestNothingIsMirrored:
    """One asymmetric scene, written out by hand in each convention.

    The head is 1 m right of the origin, 2 m forward and 1.6 m up. It has turned 90° to the right, then 30°
    up, then tipped its right ear down by 20°. The eyes look to its left, at a target that must be found.
    """

    FORWARD, LEFT = (0.866, 0, 0.5), (-0.171, 0.9397, 0.2962)
    GAZE = 0.8 * np.array(FORWARD) + 0.6 * np.array(LEFT)
    # position; gaze in the head's frame; the target; and an obstacle where a mirrored gaze would end
    PLACES = (
        ("unity", "1,1.6,2", "-0.6,0,0.8", "1.59,2.178,2.564", "1.795,1.822,1.436"),
        ("vizard", "1,1.6,2", "-0.6,0,0.8", "1.59,2.178,2.564", "1.795,1.822,1.436"),
        ("unreal", "200,100,160", "0.8,-0.6,0", "256.4,159,217.8", "143.6,179.5,182.2"),
        ("openxr", "1,1.6,-2", "-0.6,0,-0.8", "1.59,2.178,-2.564", "1.795,1.822,-1.436"),
        ("modvr", "1,2,1.6", "-0.6,0.8,0", "1.59,2.564,2.178", "1.795,1.436,1.822"),
    )

    @pytest.mark.parametrize(
        ("preset", "form", "values"),
        [
            ("unity", 'form = "euler"', "-30,90,-20"),
            ("vizard", 'form = "euler"', "-30,90,-20"),
            ("unreal", 'form = "euler"', "20,30,90"),
            ("unity", 'form = "euler", unit = "radians", order = "YXZ"', "-0.5236,1.5708,-0.34907"),
            ("unity", 'form = "quaternion", order = "xyzw"', "-0.2988,0.6409,0.0616,0.7044"),
            ("unity", 'form = "quaternion", order = "wxyz"', "-0.7044,0.2988,-0.6409,-0.0616"),
            ("unity", 'form = "quaternion", order = "xyz"', "-0.2988,0.6409,0.0616"),
            ("unreal", 'form = "quaternion", order = "xyzw"', "0.0616,-0.2988,0.6409,0.7044"),
            ("openxr", 'form = "quaternion", order = "xyzw"', "0.2988,-0.6409,0.0616,0.7044"),
            ("modvr", 'form = "quaternion", order = "xyzw"', "0.2988,-0.0616,-0.6409,0.7044"),
            (
                "openxr",
                'form = "matrix", order = "rows"',
                "0.171,-0.4698,-0.866,-0.2962,0.8138,-0.5,0.9397,0.342,0",
            ),
            (
                "openxr",
                'form = "matrix", order = "columns"',
                "0.171,-0.2962,0.9397,-0.4698,0.8138,0.342,-0.866,-0.5,0",
            ),
        ],
    )
    def test_in_each_convention(self, tmp_path, preset, form, values):
        _, position, eye, target, obstacle = next(row for row in self.PLACES if row[0] == preset)
        names = [f"r{i}" for i in range(values.count(",") + 1)]
        (tmp_path / "things.csv").write_text(
            f"kind,x,y,z,name\ntarget,{target},seen\nobstacle,{obstacle},mirrored\n"
        )
        trial = opened(
            tmp_path,
            f"t,x,y,z,{','.join(names)},a,b,c\n0,{position},{values},{eye}\n",
            f'preset = "{preset}"\n[head]\nposition = ["x", "y", "z"]\nrotation = {{ {form}, columns = {names} }}\n'
            '[[eyes]]\nform = "vector"\ncolumns = ["a", "b", "c"]\nframe = "head"',
            room=tmp_path / "things.csv",
            room_axes=preset,
        )
        self.check(trial)
        assert trial.track.axes_at(trial.track.t)[0, :, 1] == pytest.approx(self.LEFT, abs=0.001)
        assert modvr.gaze(trial).samples.object.tolist() == ["seen"]

    @pytest.mark.parametrize(
        ("preset", "form", "values"),
        [
            ("unity", 'form = "vector"\nframe = "world"', "0.5902,0.5777,0.5638"),
            ("openxr", 'form = "vector"\nframe = "world"', "1.1804,1.1554,-1.1276"),
            ("unreal", 'form = "point"\nframe = "world"', "256.38,159.02,217.77"),
            ("unity", 'form = "yaw-pitch"\nunit = "degrees"\nframe = "world"', "46.31,35.29"),
            ("unreal", 'form = "euler"\nframe = "world"', "0,35.29,46.31"),
            ("openxr", 'form = "quaternion"\norder = "xyz"\nframe = "world"', "0.2787,-0.3747,0.1192"),
        ],
    )
    def test_in_each_form_of_gaze_with_no_head_rotation(self, tmp_path, preset, form, values):
        position = next(row[1] for row in self.PLACES if row[0] == preset)
        profile = f'preset = "{preset}"\n[head]\nposition = "pos"\n[[eyes]]\ncolumns = "eye"\n{form}'
        trial = opened(tmp_path, f't,pos,eye\n0,"{position}",({values.replace(",", ", ")})\n', profile)
        assert trial.track.rotation is None and modvr.info(trial).eye_head_angle_deg[0] is None
        self.check(trial)

    @pytest.mark.parametrize(
        ("table", "head"),
        [
            (
                "t;pose\n0;0.171 -0.4698 -0.866 1 -0.2962 0.8138 -0.5 1.6 0.9397 0.342 0 -2 0 0 0 1\n",
                'rotation = { form = "matrix", order = "rows", columns = "pose" }',
            ),
            (
                "t,x,y,z,x,y,z\n0,1,1.6,-2,0.866,0.5,0\n",
                'position = ["x#1", "y#1", "z#1"]\nrotation = { form = "vector", columns = ["x#2", "y#2", "z#2"] }',
            ),
        ],
    )
    def test_a_whole_pose_matrix_and_a_forward_vector_among_repeated_names(self, tmp_path, table, head):
        self.check(opened(tmp_path, table, f'preset = "openxr"\n[head]\n{head}'))

    def check(self, trial):
        track = trial.track
        assert track.head_at(track.t)[0] == pytest.approx([1, 2, 1.6])
        if track.rotation is not None:
            assert track.axes_at(track.t)[0, :, 0] == pytest.approx(self.FORWARD, abs=0.001)
        if track.gaze:
            assert track.gaze_at(track.t)[0] == pytest.approx(self.GAZE, abs=0.001)
