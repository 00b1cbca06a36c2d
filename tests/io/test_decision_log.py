import gzip

import numpy as np
import pytest

import modvr
from modvr.core import limits
from modvr.paper.published import ESTIMATES

LOG = "0,1,2,3,2,1 0,1,2,4,5,6 1,-1,2,0,1,2\n\n1,-1,0,2,1,0\n0,1,1,1.5,0,1\n"


def read(tmp_path, text, name="a.dis", encoding="utf-8"):
    content = text.encode(encoding)
    (tmp_path / name).write_bytes(gzip.compress(content) if name.lower().endswith(".gz") else content)
    return modvr.load(tmp_path / name).logs[0].decisions


@pytest.mark.parametrize(
    ("text", "name", "encoding"),
    [
        (LOG, "a.dis", "utf-8"),
        (LOG.replace("\n", " \r\n").replace(" ", "\t"), "A.DIS.GZ", "utf-16"),
        ("Pilot run, day 2\n#0,1,0,1,1,1\n" + LOG.replace(",", ", "), "a.dis", "utf-8-sig"),
    ],
)
def test_a_log_is_read(tmp_path, text, name, encoding):
    decisions = read(tmp_path, text, name, encoding)
    assert decisions.chosen.tolist() == [2, 0, 1]
    assert [(module.name, module.sign) for module in decisions.modules] == [("0", 1), ("1", -1)]
    assert decisions.modules[0].distances[:, 0].tolist() == [[3, 4], [np.inf, np.inf], [1.5, np.inf]]
    assert decisions.modules[1].distances[1, :, 0].tolist() == [2, 1, 0]


def test_modules_may_have_names(tmp_path):
    decisions = read(tmp_path, "Car,-1,0,1,2 food,1,0,2,1\ncar,-1,1,1,2\n")
    assert [module.name for module in decisions.modules] == ["car", "food"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Dear reader\n", "line 1: this is not a decision log"),
        ("0,1\n" + LOG, "line 1: .*cut off"),
        (LOG + "0,1", "line 5: .*cut off"),
        (LOG + "0,1,1,2,3", "line 5: .*3 distances"),
        (LOG.replace("1.5", "far"), "line 4: .*not a number"),
        (LOG.replace("1.5", "nan"), "line 4: .*a distance is not from 0"),
        (LOG.replace("1.5", "-2"), "line 4: .*a distance is not from 0"),
        (LOG.replace("1,-1,0", "1,0,0"), "line 3: .*1 or -1"),
        (LOG.replace("1,-1,0", "1,1,0"), "line 3: .*sign differs"),
        (LOG.replace("1,-1,0", "1,-1,3"), "line 3: .*from 0 to 2"),
        (LOG.replace("1,-1,2", "1,-1,1"), "line 1: .*chosen action differs"),
        (" ".join(f"{i},1,0,1,2" for i in range(51)), "over the limit of 50"),
    ],
)
def test_a_bad_log_is_explained(tmp_path, text, message):
    with pytest.raises(modvr.InputError, match=message):
        read(tmp_path, text)


def test_the_unit_of_distance_does_not_change_the_fit(tmp_path):
    rng, fits = np.random.default_rng(0), {}
    distances = rng.uniform(0, 9, (600, 4))
    chosen = (5 * 0.7**distances + rng.gumbel(size=distances.shape)).argmax(axis=1)
    for scale in (1, 0.01, 1000):
        read(
            tmp_path,
            "".join(
                f"0,1,{action},{','.join(map(str, scale * row))}\n"
                for action, row in zip(chosen, distances, strict=True)
            ),
        )
        (fit,) = modvr.fit(modvr.load(tmp_path))
        fits[scale] = (
            fit.log_likelihood,
            fit.parameters["0"].reward,
            fit.halves_in(fit.parameters["0"]) / scale,
        )
    assert fits[0.01] == pytest.approx(fits[1], rel=1e-3) and fits[1000] == pytest.approx(fits[1], rel=1e-3)
    with pytest.raises(modvr.ModvrError, match="not in the room's units"):
        modvr.simulate(modvr.load()[0], fit)


def test_a_cut_or_swollen_gzip_is_refused(tmp_path, monkeypatch):
    (tmp_path / "a.dis.gz").write_bytes(gzip.compress(LOG.encode())[:-9])
    with pytest.raises(modvr.InputError, match="not a whole gzip"):
        modvr.load(tmp_path)
    monkeypatch.setattr(limits, "FILE_BYTES", 2**20)
    with pytest.raises(modvr.InputError, match="limit of 1 MB"):
        read(tmp_path, LOG * 30_000, "b.dis.gz")


@pytest.mark.parametrize(
    ("options", "cause"), [({"model": "bayesian"}, "needs a room"), ({"step_m": 1}, "already made")]
)
def test_what_needs_a_room_is_refused(tmp_path, options, cause):
    read(tmp_path, LOG)
    with pytest.raises(modvr.ModvrError, match=cause):
        modvr.fit(modvr.load(tmp_path), **options)


@pytest.mark.parametrize(
    ("experiment", "pattern", "options"),
    [
        ("six modules", "gridworld/six-*", {}),
        ("nice driver", "driving/nice-*", {}),
        ("aggressive driver", "driving/aggressive-*", {"max_discount": 0.9}),  # the poster's bound
    ],
)
def test_the_authors_logs_give_the_published_estimates(shared, experiment, pattern, options):
    fits = modvr.fit(modvr.load(*(shared / "data").glob(pattern)), **options)
    for name, within in (("reward", 0.1), ("discount", 0.01)):
        means = np.mean([[getattr(module, name) for module in fit.parameters] for fit in fits], axis=0)
        assert means == pytest.approx(ESTIMATES[experiment][name], abs=within)


def test_the_sparse_fit_picks_out_the_two_modules_that_matter(shared):
    (fit,) = modvr.fit(modvr.load(shared / "data/gridworld/sparse.dis.gz"), model="sparse", sparsity=1)
    assert [module.name for module in fit.parameters if abs(module.reward) > 0.5] == ["0", "5"]
    assert (fit.parameters["0"].reward, fit.parameters["0"].discount) == pytest.approx((5, 0.7), rel=0.06)
